/* Sets a finder's options by their names, and checks each value against the
 * table. */
#pragma once

#include "options.h"

/* The Python module has the same numbers. */
typedef enum
{
  /* It leaves a text or a picture unset. */
  PXL_GIVEN_NOTHING,
  PXL_GIVEN_BOOLEAN,
  PXL_GIVEN_NUMBER,
  PXL_GIVEN_TEXT,
  PXL_GIVEN_IMAGE,
  /* Something that no option takes. */
  PXL_GIVEN_OTHER,
} PxlGivenKind;

/* A value as the user gave it. */
typedef struct
{
  /* Its words are joined by dashes or by underscores. */
  const gchar *name;
  PxlGivenKind kind;
  gdouble number;
  /* The text itself, or for any other kind how an error should show the
   * value. */
  const gchar *text;
} PxlGiven;

/* Errors join the words of a name with @separator. */
PxlOptions *pxl_options_from_given (
    const PxlGiven *given, guint n_given, gchar separator, GError **error);

/* The same for a caller that does only one @step, and joins words with
 * underscores. */
PxlOptions *pxl_options_for_step (
    PxlStep step, const PxlGiven *given, guint n_given, GError **error);
