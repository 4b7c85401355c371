/* Runs frames through every element and checks each list. Fails unless memory,
 * descriptors and threads stay flat after the warm-up.
 *
 *   pixellist-soak [FRAMES [PROPERTY=VALUE...]] */
#include <stdlib.h>
#include <string.h>

#include "rig.h"
#include "usage.h"

#define SLACK_KIB 4096

typedef struct
{
  gdouble heap_kib, resident_kib;
  guint descriptors, threads;
} Usage;

static guint
count_entries (const gchar *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  guint n = 0;

  while (g_dir_read_name (dir))
    n++;
  return n;
}

static Usage
measure (guint frame)
{
  g_autofree gchar *status = NULL;
  Usage usage = { heap_kib (), 0, count_entries ("/proc/self/fd"),
    count_entries ("/proc/self/task") };

  g_assert_true (
      g_file_get_contents ("/proc/self/status", &status, NULL, NULL));
  usage.resident_kib =
      g_ascii_strtod (strstr (status, "VmRSS:") + strlen ("VmRSS:"), NULL);
  g_print ("frame %u: heap %.0f KiB, resident %.0f KiB, %u descriptors, %u "
           "threads\n",
      frame, usage.heap_kib, usage.resident_kib, usage.descriptors,
      usage.threads);
  return usage;
}

/* By turns in the offered memory and in memory that is seen once. */
static void
run_frame (Rig *rig, GstAllocator *allocator, guint frame)
{
  GstBuffer *buffer =
      gst_buffer_new_allocate (frame % 2 ? allocator : NULL, 16384, NULL);
  guint lit = 1 + frame * 37 % 300, first = frame % 120 * 128;
  g_autoptr (GstPixelListResult) result = NULL;

  gst_buffer_memset (buffer, 0, 0, 16384);
  gst_buffer_memset (buffer, first, 255, lit);
  if (frame % 101 == 0)
    g_object_set (rig->list, "method", frame % 3, "max-points",
        frame % 2 ? -1 : 1000, NULL);
  result = rig_result (rig, buffer);
  g_assert_cmpuint (gst_pixel_list_result_get_stored (result), ==, lit);
  g_assert_cmpuint (
      gst_pixel_list_result_get_blobs (result, NULL)->box_y, ==, first / 128);
}

int
main (int argc, char **argv)
{
  guint n_frames = argc > 1 ? (guint) strtoul (argv[1], NULL, 10) : 1000000;
  g_autofree gchar *properties = g_strjoinv (" ", argv + MIN (argc, 2));
  g_autoptr (GstStructure) stats = NULL;
  g_autoptr (GstAllocator) allocator = NULL;
  g_autoptr (Rig) rig = NULL;
  Usage warm = { 0 }, last = { 0 };

  gst_init (NULL, NULL);
  rig =
      rig_new ("pixellist name=list %s ! pixellistblobs ! tee name=t ! queue ! "
               "pixellistenc ! fakesink async=false t.",
          properties);
  rig_set_gray8 (rig, 128, 128);
  run_frame (rig, NULL, 0);
  allocator = rig_query_allocator (rig);
  for (guint tenth = 1, frame = 1; tenth <= 10; tenth++) {
    for (; frame < (guint64) n_frames * tenth / 10; frame++)
      run_frame (rig, allocator, frame);
    last = measure (frame);
    if (tenth == 2)
      warm = last;
  }
  g_object_get (rig->list, "stats", &stats, NULL);
  g_print ("%u frames on %s\n", n_frames,
      gst_structure_get_string (stats, "device"));
  g_assert_cmpfloat (last.heap_kib, <, warm.heap_kib + SLACK_KIB);
  g_assert_cmpfloat (last.resident_kib, <, warm.resident_kib + 4 * SLACK_KIB);
  g_assert_cmpuint (last.descriptors, <=, warm.descriptors);
  g_assert_cmpuint (last.threads, <=, warm.threads);
  return 0;
}
