#include "labels.h"

#include <math.h>

/* Beyond the first few, the labels cover no more than this share of the
 * frame. */
#define MAX_SHARE 0.04
#define N_ALWAYS_LABELLED 3

typedef struct
{
  const PxlMarks *marks;
  gdouble size;
  /* The area that further labels may take. */
  gdouble room;
  guint n_written;
} Labels;

static gboolean
is_free (const PxlCanvas *canvas, const PxlBox *box)
{
  for (guint i = 0; i < canvas->taken->len; i++) {
    const PxlBox *other = &g_array_index (canvas->taken, PxlBox, i);

    if (box->left < other->right && other->left < box->right &&
        box->top < other->bottom && other->top < box->bottom)
      return FALSE;
  }
  return box->left >= 0 && box->right <= canvas->width && box->top >= 0 &&
      box->bottom <= canvas->height;
}

/* Tries the mark's corners, from the upper right one on. A ring's label stands
 * outside. A box's stands on its top or under its bottom, or else inside. */
static gboolean
find_place (const Labels *self, const PxlMark *mark, gdouble width, PxlBox *box)
{
  const PxlBox *outline = &mark->outline;
  gdouble height = 1.1 * self->size;
  gdouble inset = mark->is_box ? 0 : 0.1 * (outline->right - outline->left);

  for (guint corner = 0; corner < (mark->is_box ? 6 : 4); corner++) {
    if (mark->is_box)
      box->left = corner % 2 ? outline->right - width : outline->left;
    else
      box->left =
          corner % 2 ? outline->left + inset - width : outline->right - inset;
    box->top = corner < 2 ? outline->top + inset - height
        : corner < 4      ? outline->bottom - inset
                          : outline->bottom - height;
    box->right = box->left + width;
    box->bottom = box->top + height;
    if (is_free (self->marks->canvas, box))
      return TRUE;
  }
  return FALSE;
}

static void
write_with_rim (const Labels *self, const gchar *text, gdouble x, gdouble y,
    PxlColour colour, gdouble alpha)
{
  cairo_t *cairo = self->marks->canvas->cairo;

  if (!*text)
    return;
  cairo_move_to (cairo, x, y);
  cairo_text_path (cairo, text);
  cairo_set_source_rgba (cairo, 0, 0, 0, 0.8 * alpha);
  cairo_set_line_width (cairo, self->size / 4);
  cairo_stroke (cairo);
  cairo_move_to (cairo, x, y);
  cairo_set_source_rgba (cairo, colour.red, colour.green, colour.blue, alpha);
  cairo_show_text (cairo, text);
  cairo_new_path (cairo);
}

/* An @id of 0 is none. */
static void
write_label (
    Labels *self, const PxlMark *mark, guint32 id, guint32 flags, gdouble alpha)
{
  const PxlCanvas *canvas = self->marks->canvas;
  gchar number[16] = "", letters[PXL_N_FLAG_KEYS + 1] = "";
  gdouble indent, baseline, margin = self->size / 8;
  PxlBox box;

  if (!mark->is_visible || !(id || flags) ||
      (self->room <= 0 && self->n_written >= N_ALWAYS_LABELLED))
    return;
  if (id)
    g_snprintf (number, sizeof number, flags ? "%u " : "%u", id);
  for (guint k = 0, n = 0; k < PXL_N_FLAG_KEYS; k++)
    if (flags & pxl_flag_keys[k].bit)
      letters[n++] = pxl_flag_keys[k].letter;
  indent = margin + pxl_text_width (canvas->cairo, number);
  if (!find_place (self, mark,
          indent + pxl_text_width (canvas->cairo, letters) + margin, &box))
    return;
  baseline = round (box.top + 0.9 * self->size);
  write_with_rim (
      self, number, box.left + margin, baseline, pxl_track_colour (id), alpha);
  write_with_rim (
      self, letters, box.left + indent, baseline, canvas->flag_colour, alpha);
  g_array_append_val (canvas->taken, box);
  self->room -= (box.right - box.left) * (box.bottom - box.top);
  self->n_written++;
}

/* The id of a missed track is faint, and stands where the track is expected. */
static void
write_missed (Labels *self, const GstPixelListTrack *track)
{
  PxlMark mark = { 0 };

  mark.is_visible = pxl_canvas_locate (self->marks->canvas, &self->marks->map,
      track->x, track->y, &mark.x, &mark.y);
  mark.outline = (PxlBox){ mark.x, mark.y, mark.x, mark.y };
  write_label (self, &mark, track->id, 0, 0.5);
}

static void
keep_spots_free (const PxlMarks *marks)
{
  for (guint i = 0; i < marks->n_marks; i++) {
    const PxlMark *mark = &marks->marks[i];
    gdouble reach = mark->radius / G_SQRT2;
    PxlBox core = { mark->x - reach, mark->y - reach, mark->x + reach,
      mark->y + reach };

    if (mark->is_visible && !mark->is_box)
      g_array_append_val (marks->canvas->taken, core);
  }
}

void
pxl_write_labels (const PxlMarks *marks, gboolean with_ids, gboolean with_flags)
{
  const PxlCanvas *canvas = marks->canvas;
  Labels self = { marks, (canvas->width < 240 ? 9 : 11) * canvas->unit,
    MAX_SHARE * canvas->width * canvas->height, 0 };
  const GstPixelListBlob *blobs =
      gst_pixel_list_result_get_blobs (marks->result, NULL);
  const GstPixelListTrack *tracks = NULL;
  guint32 shown_flags = with_flags ? G_MAXUINT32 : 0;
  guint n_tracks = 0;

  if (pxl_marks_are_crowded (marks))
    return;
  keep_spots_free (marks);
  if (with_ids)
    tracks = gst_pixel_list_result_get_tracks (marks->result, &n_tracks);
  n_tracks = MIN (n_tracks, PXL_MAX_TRAILS);
  pxl_take_font (canvas->cairo, self.size);
  for (guint i = 0; i < n_tracks; i++)
    if (tracks[i].blob >= 0)
      write_label (&self, &marks->marks[tracks[i].blob], tracks[i].id,
          marks->marks[tracks[i].blob].flags & shown_flags, 1);
  for (guint i = 0; i < marks->n_marks; i++)
    if (!with_ids || !blobs[i].track)
      write_label (
          &self, &marks->marks[i], 0, marks->marks[i].flags & shown_flags, 1);
  for (guint i = 0; i < n_tracks; i++)
    if (tracks[i].blob < 0)
      write_missed (&self, &tracks[i]);
}
