/* The reference: the manual's rules, pixel by pixel, sharing no code with the
 * product. Choices are the properties' nicknames. */
#pragma once

#include "image.h"

typedef struct
{
  gint threshold, threshold_high, max_points, floor;
  const gchar *compare, *channel, *method, *reference, *difference, *automatic;
  guint roi_x, roi_y, roi_width, roi_height, close_radius, peak_radius;
  gdouble sigma;
  const gchar *background;
  guint smooth, tile_size, background_frames, saturation_min;
  gdouble noise_floor, hue_min, hue_max;
  /* NULL, or a filter of the radius @smooth, which may then be any. */
  const guint32 *taps;
  /* Above 0, a model of the scene selects. This reference has none. */
  gdouble object_size;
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
      .sigma = 5,               \
      .background = "none",     \
      .tile_size = 32,          \
      .background_frames = 64,  \
      .noise_floor = 0.5,       \
      .hue_max = 360 })

/* How many uncapped lists on a device have room for a whole frame at one
 * time. */
#define N_WHOLE_LISTS 24

/* In the order of the properties' values. NULL-terminated. */
extern const gchar *const compares[];
extern const gchar *const channels[];
extern const gchar *const methods[];
extern const gchar *const references[];
extern const gchar *const differences[];
extern const gchar *const automatics[];
extern const gchar *const backgrounds[];

/* 256 where values are Q8, else 1. */
gint scale_of (const Choices *choices);

/* threshold or threshold-high in that scale. */
gint in_scale (gint threshold, const Choices *choices);

/* The threshold of a pixel that has @noise, for auto-threshold=noise. */
gint threshold_at (gint noise, const Choices *choices);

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

/* What the reference keeps from one frame to the next. It starts as zeros. */
typedef struct
{
  /* The last frame's noise, row by row. */
  gint *noise;
  guint width;
  /* That frame selected nothing, since the running background was too young. */
  gboolean was_warming_up;
  gint64 n_learnt, excess;
  gint *background, *deviation;
} NaiveStream;

void naive_stream_clear (NaiveStream *stream);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (NaiveStream, naive_stream_clear)

/* As naive_select(), for the next frame of @stream. Clear that where a running
 * background starts again. */
GArray *naive_select_next (NaiveStream *stream, const Image *frame,
    const Image *reference, const Image *mask, const Choices *choices,
    gint *threshold);

/* Aborts the test unless @noise is that of the points in @answer, or NULL where
 * there is to be none. */
void naive_check_noise (const NaiveStream *stream, const Choices *choices,
    Answer answer, const guint32 *noise);

/* Aborts the test unless @answer is right for these @selected points. */
void naive_check (
    GArray *selected, gint threshold, const Choices *choices, Answer answer);

/* Draws what a program is built for: channel, reference and difference. */
void draw_rule (
    Choices *choices, GRand *rand, const Image *like, gboolean has_alpha);

/* Draws everything else but the cap. */
void draw_numbers (Choices *choices, GRand *rand, const Image *like);

/* After draw_numbers(): draws the numbers that suit the smoothing and the
 * background in @choices, and that do not make a running one start again. */
void draw_q8_numbers (Choices *choices, GRand *rand, const Image *like);

void draw_gate (Choices *choices, GRand *rand);

/* Often just under, at or over @total. */
gint draw_cap (GRand *rand, guint total);

gdouble draw_density (GRand *rand);

gchar *describe_choices (const Choices *choices);
