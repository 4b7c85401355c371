/* Finds settings that are allowed but are unlikely to be what the user
 * meant. */
#pragma once

#include "options.h"
#include "reporter.h"

/* Which warnings stand, and so are not given again. It starts as zeros. */
typedef struct
{
  gboolean selects_nothing, selects_everything, has_no_effect;
} PxlAdvice;

/* @settings are those of @options, made for frames of @shape. */
void pxl_advice_give (PxlAdvice *advice, PxlReporter *reporter,
    const PxlOptions *options, const PxlSettings *settings,
    const PxlShape *shape);
