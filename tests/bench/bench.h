/* The measuring half of the benchmark. run.py sends it one case a line, as a
 * GstStructure, and reads back one line of JSON. */
#pragma once

#include <gst/gst.h>
#include <gst/pixellist/pixellist.h>
#include <gst/pixellist/pixellist-opencl.h>

#define MAX_FRAMES 32

/* A few different frames, and the checksum of the right list for each. */
typedef struct
{
  const GstStructure *options;
  const guint8 *frames;
  gsize frame_bytes;
  guint n_frames;
  guint64 expected[MAX_FRAMES];
  /* How many buffers to rotate through, so that no cache holds them. */
  guint n_buffers;
  gdouble seconds;
  GString *reply;
} Case;

const gchar *case_string (const Case *job, const gchar *name);
gint case_int (const Case *job, const gchar *name, gint otherwise);
const guint8 *case_frame (const Case *job, guint index);
/* The frames to rotate through, in ordinary memory. */
GPtrArray *copy_frames (const Case *job);

/* An inactive pool of the buffers to rotate through. @allocator may be NULL. */
GstBufferPool *case_make_pool (
    const Case *job, GstCaps *caps, GstAllocator *allocator);

/* Ends the benchmark unless @checksum is that of frame @index. */
void case_check (const Case *job, guint index, guint64 checksum);

void reply_number (const Case *job, const gchar *name, gdouble value);
void reply_text (const Case *job, const gchar *name, const gchar *text);

gdouble now_us (void);
gint compare_doubles (gconstpointer a, gconstpointer b);

/* Calls @batch, which returns how many frames it did, until the case's time is
 * up. Replies with the median time for a frame. */
void time_batches (const Case *job, guint (*batch) (gpointer), gpointer data);

/* Both are independent of the order. scenes.py has the same. */
guint64 checksum_points (const GstPixelListPoint *points, guint n);
guint64 checksum_blobs (const GstPixelListBlob *blobs, guint n);

/* Reads each byte once, and does nothing with it. */
void read_plainly (gconstpointer data, gsize bytes);

/* For the element benchsrc. */
void source_register (void);
void source_set_case (GstElement *source, const Case *job);

void bench_line (const Case *job);
void bench_pipeline (const Case *job);
void bench_launch (const Case *job);
void bench_read (const Case *job);
void bench_upload (const Case *job);
void bench_kernels (const Case *job);
void bench_steps (const Case *job);
void bench_tracking (const Case *job);
