/* The reference: the manual's rules, pixel by pixel, sharing no code with the
 * product. Choices are the properties' nicknames. */
#pragma once

#include "image.h"

typedef struct
{
  gint threshold, threshold_high, max_points, floor;
  const gchar *compare, *channel, *method, *reference, *difference, *automatic;
  guint roi_x, roi_y, roi_width, roi_height, peak_radius;
  gdouble sigma;
} Choices;

#define DEFAULT_CHOICES         \
  ((Choices){ .threshold = 127, \
      .threshold_high = 65535,  \
      .max_points = 65536,      \
      .compare = "above",       \
      .channel = "max",         \
      .method = "append",       \
      .reference = "none",      \
      .difference = "absolute", \
      .automatic = "none",      \
      .sigma = 5 })

/* In the order of the properties' values. NULL-terminated. */
extern const gchar *const compares[],
    *const channels[], *const methods[], *const references[],
                                             *const differences[],
                                                 *const automatics[];

typedef struct
{
  guint16 x, y;
  gint32 value;
} NaivePoint;

/* For qsort(): row by row. */
int by_position (const void *first, const void *second);

/* What the product said. */
typedef struct
{
  guint total, stored;
  gint threshold;
  gconstpointer points;
} Answer;

/* Every selected point, row by row, before the cap. @reference and @mask may be
 * NULL; wanting a reference and having none selects nothing. */
GArray *naive_select (const Image *frame, const Image *reference,
    const Image *mask, const Choices *choices, gint *threshold);

/* Aborts the test unless @answer is right for these @selected points. */
void naive_check (
    GArray *selected, gint threshold, const Choices *choices, Answer answer);

/* Draws what a program is built for: channel, reference and difference. */
void draw_rule (
    Choices *choices, GRand *rand, const Image *like, gboolean has_alpha);

/* Draws everything else but the cap. */
void draw_numbers (Choices *choices, GRand *rand, const Image *like);

/* Often just under, at or over @total. */
gint draw_cap (GRand *rand, guint total);

gdouble draw_density (GRand *rand);

gchar *describe_choices (const Choices *choices);
