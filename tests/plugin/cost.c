/* Work that must stay linear in the points and blobs. It is counted, not timed:
 * this program stands in for the library functions that do it. */
#define _GNU_SOURCE
#include <dlfcn.h>

#include "rig.h"

static gint n_metas_visited, n_arcs, n_strokes;

GstMeta *
gst_buffer_iterate_meta_filtered (GstBuffer *buffer, gpointer *state, GType api)
{
  GstMeta *meta;

  while ((meta = gst_buffer_iterate_meta (buffer, state)) &&
      meta->info->api != api)
    g_atomic_int_inc (&n_metas_visited);
  return meta;
}

GstMeta *
gst_buffer_get_meta (GstBuffer *buffer, GType api)
{
  gpointer state = NULL;

  return gst_buffer_iterate_meta_filtered (buffer, &state, api);
}

void cairo_arc (gpointer cairo, gdouble x, gdouble y, gdouble radius,
    gdouble from, gdouble to);

void
cairo_arc (gpointer cairo, gdouble x, gdouble y, gdouble radius, gdouble from,
    gdouble to)
{
  __typeof__ (&cairo_arc) real =
      dlsym (dlopen ("libcairo.so.2", RTLD_NOW | RTLD_NOLOAD), "cairo_arc");

  g_atomic_int_inc (&n_arcs);
  real (cairo, x, y, radius, from, to);
}

void cairo_stroke (gpointer cairo);

void
cairo_stroke (gpointer cairo)
{
  __typeof__ (&cairo_stroke) real =
      dlsym (dlopen ("libcairo.so.2", RTLD_NOW | RTLD_NOLOAD), "cairo_stroke");

  g_atomic_int_inc (&n_strokes);
  real (cairo);
}

#define SIDE 64
#define N_BLOBS (SIDE * SIDE / 4)

static void
regions_do_not_slow_the_mapping_of_points (const gchar *backend)
{
  g_autoptr (Rig) rig = NULL;
  g_autoptr (GstSample) sample = NULL;
  GstBuffer *frame;
  GstPixelListMeta *meta;
  gdouble x, y;

  if (!have_element ("pixellistoverlay"))
    return;
  rig = rig_new ("pixellist name=a backend=%s ! pixellist name=b backend=cpu ! "
                 "pixellistblobs source=a roi-meta=true ! pixellistoverlay",
      backend);
  frame = gray8_frame (SIDE, SIDE, 0);
  for (gsize i = 0; i < N_BLOBS; i++)
    gst_buffer_memset (
        frame, i / (SIDE / 2) * 2 * SIDE + i % (SIDE / 2) * 2, 255, 1);
  rig_set_gray8 (rig, SIDE, SIDE);
  g_atomic_int_set (&n_metas_visited, 0);
  sample = rig_process (rig, frame);
  frame = gst_sample_get_buffer (sample);
  meta = gst_buffer_get_pixel_list_meta (frame);
  for (guint i = 0; i < N_BLOBS; i++)
    gst_pixel_list_meta_map_point (meta, i, 0, &x, &y);

  g_assert_cmpint (n_metas_visited, >, 0);
  g_assert_cmpint (n_metas_visited, <, 30 * N_BLOBS);
  g_assert_cmpstr (gst_pixel_list_result_get_source (meta->result), ==, "a");
  g_assert_cmpuint (
      gst_buffer_get_n_meta (frame, GST_PIXEL_LIST_META_API_TYPE), ==, 2);
  g_assert_cmpuint (
      gst_buffer_get_n_meta (frame, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE),
      ==, N_BLOBS);
}

/* cairo intersects every ring of a path with every other that it overlaps. */
static void
the_rings_of_a_solid_spot_are_not_one_path (void)
{
  g_autoptr (Rig) rig = NULL;
  g_autoptr (GstSample) sample = NULL;
  guint8 on_ring = 0;

  if (!have_element ("pixellistoverlay"))
    return;
  rig = rig_new ("pixellist backend=cpu ! pixellistoverlay text=false");
  rig_set_gray8 (rig, 44, 240);
  g_atomic_int_set (&n_arcs, 0);
  sample = rig_process (rig, flat_frame (44, 240, 255, (gsize) 44 * 44));
  gst_buffer_extract (
      gst_sample_get_buffer (sample), 47 * 44 + 20, &on_ring, 1);
  g_assert_cmpuint (on_ring, >, 100);
  g_assert_cmpint (n_arcs, >, 0);
  g_assert_cmpint (n_arcs, <, 10);
}

/* Each of the 2000 trails ends in one stroke, and such a crowd has no ids. */
static void
only_the_oldest_tracks_are_drawn (void)
{
  g_autoptr (Rig) rig = NULL;
  GstBuffer *frame;

  if (!have_element ("pixellistoverlay"))
    return;
  rig = rig_new (
      "pixellist backend=cpu ! pixellistblobs max-blobs=-1 ! pixellisttrack "
      "min-hits=1 ! pixellistoverlay points=false blobs=false");
  frame = gray8_frame (128, 128, 0);
  for (gsize i = 0; i < 4096; i++)
    gst_buffer_memset (frame, i / 64 * 256 + i % 64 * 2, 255, 1);
  rig_set_gray8 (rig, 128, 128);
  g_atomic_int_set (&n_strokes, 0);
  gst_sample_unref (rig_process (rig, frame));
  g_assert_cmpint (n_strokes, ==, 2000);
}

int
main (int argc, char **argv)
{
  rig_init (&argc, &argv);
  ADD_BOTH (regions_do_not_slow_the_mapping_of_points);
  ADD_ONCE (the_rings_of_a_solid_spot_are_not_one_path);
  ADD_ONCE (only_the_oldest_tracks_are_drawn);
  return rig_run ();
}
