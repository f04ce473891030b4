/* A document as an article for pdflatex. */
#pragma once

#include "analysis/document/document.h"

/* It takes its pictures from charts/, and needs only the package graphicx. */
GString *document_to_latex(const struct document *document);
