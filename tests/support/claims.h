/* Checks a report from outside: its findings must take their figures from the tables they cite. */
#pragma once

/* What is wrong with the first finding of this report.md that does not; NULL if all do. */
char *claims_check(const char *markdown);
