/* Makes a program hand over each line as it prints it, so that Shoal can watch its steps. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Holds for all programs that this process starts until prompt_output_end, which passes on the rest
 * of what they wrote. */
struct prompt_output *prompt_output_begin(uint64_t ranks, GError **error);
void prompt_output_end(struct prompt_output *output);

typedef struct prompt_output PromptOutput;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PromptOutput, prompt_output_end)
