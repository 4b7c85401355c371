/* A caption is a row of phrases, which wraps between them. Where it would hide
 * too much of the frame, the phrases that matter least are left out. */
#include "caption.h"

#include <math.h>

#include "blob-marks.h"

/* The captions take no more than this share of the frame's height, or else one
 * line each. */
#define MAX_SHARE 0.2
/* Sizes of the font in pixels: the least that is easily read, and the least
 * that can be read at all. */
#define SMALL_SIZE 9
#define MIN_SIZE 6
#define LINE_HEIGHT 1.35

/* From the phrase that matters most. */
typedef enum
{
  OVERFLOWED,
  BLOBS,
  TRACKS,
  POINTS,
  FLAGS,
  THRESHOLD = FLAGS + PXL_N_FLAG_KEYS,
  STRETCH,
  N_RANKS,
} Rank;

typedef struct
{
  gchar text[64];
  guint rank, line;
  /* Its left end, or -1 if it is left out. */
  gdouble x, width;
} Phrase;

typedef struct
{
  const PxlCanvas *canvas;
  Phrase phrases[N_RANKS];
  guint n_phrases;
  gdouble size;
} Caption;

static void G_GNUC_PRINTF (3, 4)
    add_phrase (Caption *self, guint rank, const gchar *format, ...)
{
  Phrase *phrase = &self->phrases[self->n_phrases++];
  va_list arguments;

  va_start (arguments, format);
  g_vsnprintf (phrase->text, sizeof phrase->text, format, arguments);
  va_end (arguments);
  phrase->rank = rank;
}

static void
add_count (
    Caption *self, Rank rank, const gchar *thing, guint kept, guint total)
{
  if (kept < total)
    add_phrase (self, rank, "%u of %u %ss", kept, total, thing);
  else
    add_phrase (self, rank, "%u %s%s", total, thing, total == 1 ? "" : "s");
}

static void
describe (Caption *self, GstPixelListResult *result, const PxlStretch *stretch)
{
  GstPixelListFlags flags = gst_pixel_list_result_get_flags (result);
  guint n_points = gst_pixel_list_result_get_total (result), n_blobs, n_tracks;
  const GstPixelListBlob *blobs =
      gst_pixel_list_result_get_blobs (result, &n_blobs);

  gst_pixel_list_result_get_tracks (result, &n_tracks);
  if (pxl_has_overflowed (result))
    add_phrase (self, OVERFLOWED, "OVERFLOW");
  add_count (self, POINTS, "point",
      flags & GST_PIXEL_LIST_FLAG_OVERFLOW
          ? gst_pixel_list_result_get_stored (result)
          : n_points,
      n_points);
  if (flags & GST_PIXEL_LIST_FLAG_HAS_BLOBS)
    add_count (self, BLOBS, "blob", n_blobs,
        gst_pixel_list_result_get_blobs_total (result));
  if (flags & GST_PIXEL_LIST_FLAG_HAS_TRACKS)
    add_count (self, TRACKS, "track", n_tracks, n_tracks);
  if (flags & GST_PIXEL_LIST_FLAG_HAS_NOISE)
    add_phrase (self, THRESHOLD, "threshold by noise");
  else if (!(flags & GST_PIXEL_LIST_FLAG_OF_OBJECTS))
    add_phrase (self, THRESHOLD, "threshold %.7g",
        (gdouble) gst_pixel_list_result_get_threshold (result) /
            gst_pixel_list_result_get_scale (result));
  if (stretch)
    add_phrase (
        self, STRETCH, "stretch %.0f to %.0f", stretch->black, stretch->white);
  /* These come and go, so they stand last, where they move nothing else. */
  for (guint k = 0; k < PXL_N_FLAG_KEYS; k++) {
    const PxlFlagKey *key = &pxl_flag_keys[k];
    guint n = 0;

    for (guint i = 0; i < n_blobs; i++)
      n += (blobs[i].flags & key->bit) != 0;
    if (n > 0)
      add_phrase (self, FLAGS + k, "%u %s (%c)", n, key->name, key->letter);
  }
}

/* Places the phrases before rank @end that are no wider than the frame, and
 * returns how many lines they take. */
static guint
wrap (Caption *self, guint end)
{
  gdouble margin = self->size / 3, right = self->canvas->width - margin;
  gdouble x = INFINITY;
  guint n_lines = 0;

  pxl_take_font (self->canvas->cairo, self->size);
  for (guint i = 0; i < self->n_phrases; i++) {
    Phrase *phrase = &self->phrases[i];

    phrase->x = -1;
    phrase->width = pxl_text_width (self->canvas->cairo, phrase->text);
    if (phrase->rank >= end || margin + phrase->width > right)
      continue;
    if (x + phrase->width > right) {
      x = margin;
      n_lines++;
    }
    phrase->x = x;
    phrase->line = n_lines - 1;
    x += phrase->width + self->size;
  }
  return n_lines;
}

/* The font shrinks only if the phrase that matters most is too wide, so that it
 * does not change with every count. Returns the number of lines. */
static guint
fit (Caption *self, gdouble max_height)
{
  guint first = N_RANKS, end = N_RANKS, n_lines;

  for (guint i = 0; i < self->n_phrases; i++)
    first = MIN (first, self->phrases[i].rank);
  while (self->size > MIN_SIZE && wrap (self, first + 1) == 0)
    self->size = fmax (MIN_SIZE, floor (0.9 * self->size));
  while ((n_lines = wrap (self, end)) > 1 &&
      n_lines * LINE_HEIGHT * self->size > max_height)
    end--;
  return n_lines;
}

static void
write_line (const Caption *self, guint line, PxlBox box, gboolean is_red)
{
  cairo_t *cairo = self->canvas->cairo;

  for (guint i = 0; i < self->n_phrases; i++)
    if (self->phrases[i].x >= 0 && self->phrases[i].line == line)
      box.right =
          ceil (self->phrases[i].x + self->phrases[i].width + self->size / 3);
  g_array_append_val (self->canvas->taken, box);
  cairo_set_source_rgba (cairo, is_red ? 0.8 : 0, 0, 0, 0.7);
  cairo_rectangle (cairo, 0, box.top, box.right, box.bottom - box.top);
  cairo_fill (cairo);
  for (guint i = 0; i < self->n_phrases; i++) {
    const Phrase *phrase = &self->phrases[i];
    PxlColour colour = { 1, 1, 1 };

    if (phrase->x < 0 || phrase->line != line)
      continue;
    if (!is_red && phrase->rank >= FLAGS && phrase->rank < THRESHOLD)
      colour = self->canvas->flag_colour;
    cairo_set_source_rgb (cairo, colour.red, colour.green, colour.blue);
    cairo_move_to (cairo, phrase->x, round (box.top + self->size));
    cairo_show_text (cairo, phrase->text);
  }
  cairo_new_path (cairo);
}

void
pxl_write_captions (
    const PxlCanvas *canvas, const GPtrArray *lists, const PxlStretch *stretch)
{
  gdouble size = fmin (canvas->width / 30.0, canvas->height / 7.0), top = 0;

  size = round (CLAMP (size, SMALL_SIZE, 13 * canvas->unit));
  for (guint i = 0; i < lists->len; i++) {
    GstPixelListResult *result = ((GstPixelListMeta *) lists->pdata[i])->result;
    Caption self = { .canvas = canvas, .size = size };
    guint n_lines;
    gdouble height;

    describe (&self, result, i == 0 ? stretch : NULL);
    n_lines = fit (&self, MAX_SHARE * canvas->height / lists->len);
    height = round (LINE_HEIGHT * self.size);
    /* Even one line is too much if it would hide half of the frame. */
    for (guint line = 0; line < n_lines && top + height <= canvas->height / 2.0;
         line++) {
      write_line (&self, line, (PxlBox){ 0, top, 0, top + height },
          pxl_has_overflowed (result));
      top += height;
    }
  }
}
