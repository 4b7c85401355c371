#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "bench.h"

/* More than the last-level cache of the CPUs and GPUs in use. */
#define ROTATION_BYTES ((gsize) 320 << 20)

const gchar *
case_string (const Case *job, const gchar *name)
{
  const gchar *text = gst_structure_get_string (job->options, name);

  return text ? text : "";
}

gint
case_int (const Case *job, const gchar *name, gint otherwise)
{
  const gchar *text = case_string (job, name);

  return *text ? (gint) g_ascii_strtoll (text, NULL, 10) : otherwise;
}

const guint8 *
case_frame (const Case *job, guint index)
{
  return job->frames + index % job->n_frames * job->frame_bytes;
}

GPtrArray *
copy_frames (const Case *job)
{
  GPtrArray *copies = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < job->n_buffers; i++)
    g_ptr_array_add (copies, g_memdup2 (case_frame (job, i), job->frame_bytes));
  return copies;
}

GstBufferPool *
case_make_pool (const Case *job, GstCaps *caps, GstAllocator *allocator)
{
  GstBufferPool *pool = gst_buffer_pool_new ();
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (
      config, caps, (guint) job->frame_bytes, job->n_buffers, job->n_buffers);
  if (allocator)
    gst_buffer_pool_config_set_allocator (config, allocator, NULL);
  gst_buffer_pool_set_config (pool, config);
  return pool;
}

void
case_check (const Case *job, guint index, guint64 checksum)
{
  if (checksum != job->expected[index % job->n_frames])
    g_error ("Wrong list for frame %u of %s", index,
        gst_structure_to_string (job->options));
}

void
reply_number (const Case *job, const gchar *name, gdouble value)
{
  g_string_append_printf (job->reply, ",\"%s\":%.2f", name, value);
}

void
reply_text (const Case *job, const gchar *name, const gchar *text)
{
  g_autofree gchar *plain = g_strdelimit (g_strdup (text), "\"\\\n", ' ');

  g_string_append_printf (job->reply, ",\"%s\":\"%s\"", name, plain);
}

gdouble
now_us (void)
{
  struct timespec time;

  clock_gettime (CLOCK_MONOTONIC, &time);
  return (gdouble) time.tv_sec * 1e6 + (gdouble) time.tv_nsec / 1e3;
}

gint
compare_doubles (gconstpointer a, gconstpointer b)
{
  return (*(const gdouble *) a > *(const gdouble *) b) -
      (*(const gdouble *) a < *(const gdouble *) b);
}

void
time_batches (const Case *job, guint (*batch) (gpointer), gpointer data)
{
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (gdouble));
  gdouble end;

  batch (data);
  end = now_us () + job->seconds * 1e6;
  while (times->len < 3 || now_us () < end) {
    gdouble start = now_us (), each;
    guint n = batch (data);

    each = (now_us () - start) / n;
    g_array_append_val (times, each);
  }
  g_array_sort (times, compare_doubles);
  reply_number (job, "us", g_array_index (times, gdouble, times->len / 2));
}

guint64
checksum_points (const GstPixelListPoint *points, guint n)
{
  guint64 sum = n;

  for (guint i = 0; i < n; i++) {
    guint64 position = (guint64) points[i].y << 16 | points[i].x;

    sum += position * (position + (guint64) points[i].value);
  }
  return sum;
}

guint64
checksum_blobs (const GstPixelListBlob *blobs, guint n)
{
  guint64 sum = n;

  for (guint i = 0; i < n; i++)
    sum += ((guint64) (blobs[i].x * 1024 + 0.318) + 1) *
        ((guint64) (blobs[i].y * 1024 + 0.318) + blobs[i].area) * blobs[i].sum;
  return sum;
}

static void
run_case (const GstStructure *options)
{
  static const struct
  {
    const gchar *name;
    void (*run) (const Case *job);
  } kinds[] = { { "pipeline", bench_pipeline }, { "launch", bench_launch },
    { "line", bench_line }, { "read", bench_read }, { "upload", bench_upload },
    { "kernels", bench_kernels }, { "steps", bench_steps },
    { "tracking", bench_tracking } };
  g_autoptr (GString) reply = g_string_new (NULL);
  g_autoptr (GMappedFile) file = NULL;
  Case job = { .options = options, .reply = reply };
  g_auto (GStrv) expected =
      g_strsplit (case_string (&job, "expect"), " ", MAX_FRAMES);

  job.seconds = case_int (&job, "ms", 300) / 1e3;
  if ((file = g_mapped_file_new (case_string (&job, "scene"), FALSE, NULL))) {
    gsize streams = (gsize) case_int (&job, "streams", 1);
    gsize max_copies = (gsize) case_int (&job, "copies", 64);

    for (; expected[job.n_frames]; job.n_frames++)
      job.expected[job.n_frames] =
          g_ascii_strtoull (expected[job.n_frames], NULL, 10);
    g_assert (job.n_frames > 0);
    job.frames = (const guint8 *) g_mapped_file_get_contents (file);
    job.frame_bytes = g_mapped_file_get_length (file) / job.n_frames;
    job.n_buffers = job.n_frames *
        (guint) CLAMP (
            ROTATION_BYTES / streams / job.frame_bytes / job.n_frames, 2,
            max_copies);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (gst_structure_has_name (options, kinds[i].name))
      kinds[i].run (&job);
  g_print ("{%s}\n", reply->str + (reply->len > 0));
}

int
main (int argc, char **argv)
{
  gchar line[4096];

  gst_init (&argc, &argv);
  source_register ();
  while (fgets (line, sizeof line, stdin)) {
    g_autoptr (GstStructure) options =
        gst_structure_from_string (g_strstrip (line), NULL);

    g_assert (options);
    run_case (options);
  }
  return 0;
}
