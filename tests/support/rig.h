/* A real pipeline, appsrc ! ... ! appsink, driven one frame at a time. */
#pragma once

#include <gst/app/app.h>
#include <gst/pixellist/pixellist-opencl.h>
#include <gst/pixellist/pixellist.h>
#include <gst/video/video.h>

#include "naive.h"

typedef struct
{
  GstElement *pipeline, *source, *sink;
  /* The element named "list", if there is one. */
  GstElement *list;
  guint64 n_pushed;
  GPtrArray *kept_samples;

  GMutex lock;
  GString *errors, *warnings;
  guint n_warnings;
  GPtrArray *messages;
  /* Our elements' errors take this long to arrive, as from a thread that is held up. */
  gulong error_delay_us;
} Rig;

/* Starts GStreamer and GTest. */
void rig_init (int *argc, char ***argv);
int rig_run (void);

/* Adds @test as /cpu/@name and /opencl/@name. Its argument is the back end's
 * name. The second is skipped where there is no OpenCL device. */
void rig_add_for_backends (
    const gchar *name, void (*test) (const gchar *backend));
void rig_add_for_opencl (
    const gchar *name, void (*test) (const gchar *backend));
#define ADD_BOTH(test) rig_add_for_backends (#test, test)
#define ADD_OPENCL(test) rig_add_for_opencl (#test, test)
#define ADD_ONCE(test) g_test_add_func ("/cpu/" #test, test)

/* Keeps the plugin's OpenCL context, with its programs, for the process. */
extern gboolean rig_keeps_context;

/* The pipeline stays in NULL until the first frame or rig_play(). */
Rig *rig_new (const gchar *format, ...) G_GNUC_PRINTF (1, 2);
void rig_free (Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Rig, rig_free)

gboolean rig_play (Rig *rig);

/* To NULL, forgetting the messages. */
void rig_stop (Rig *rig);

void rig_set_caps (Rig *rig, const gchar *format, ...) G_GNUC_PRINTF (2, 3);
void rig_set_gray8 (Rig *rig, guint width, guint height);

/* From "name=value name=value". */
void rig_set (Rig *rig, const gchar *properties);

/* Sends copies of @buffer, which it takes, and keeps what comes out until the
 * rig is freed. On a device, further uncapped lists then start small and
 * grow. */
void rig_make_lists_grow (Rig *rig, GstBuffer *buffer);

/* Takes @buffer. NULL once there is an error on the bus. */
GstSample *rig_process (Rig *rig, GstBuffer *buffer);
GstSample *rig_pull (Rig *rig);

/* The first list on the frame that comes out, which must have one. */
GstPixelListResult *rig_result (Rig *rig, GstBuffer *buffer);

/* Aborts unless @buffer ends in an error that contains each of the texts. */
void rig_expect_error (Rig *rig, GstBuffer *buffer, ...) G_GNUC_NULL_TERMINATED;

gboolean rig_has_error (Rig *rig);
gboolean rig_warned (Rig *rig, const gchar *text);

/* A field of the stats property, as text. */
void rig_assert_stat (Rig *rig, const gchar *name, const gchar *value);

/* Asks for an allocator as a producer would. May be NULL. */
GstAllocator *rig_query_allocator (Rig *rig);

/* Aborts unless a property of the element "list" reads as @value. */
void rig_assert_property (Rig *rig, const gchar *name, const gchar *value);

/* Black, with triples of x, y and value lit. @width is a multiple of 4. */
GstBuffer *gray8_frame (guint width, guint height, guint n_lit, ...);

/* The first @n_pixels have @value, and the rest are black. */
GstBuffer *flat_frame (guint width, guint height, guint8 value, gsize n_pixels);

/* Packed by GStreamer's own code. With @rand it has random strides and offsets
 * in a video meta, white padding, and maybe a memory for each plane. */
GstBuffer *video_frame (const Image *image, GstVideoFormat format, GRand *rand);

/* A GRAY8 sample of @buffer, which it takes, for a mask or reference. */
GstSample *gray8_sample (GstBuffer *buffer, guint width, guint height);

/* Skips the test, and is FALSE, unless the element is installed. */
gboolean have_element (const gchar *name);

/* The points, row by row, as "x,y=value x,y=value". */
void assert_points (GstPixelListResult *result, const gchar *expected);

Answer answer_of (GstPixelListResult *result);

/* Takes @buffer, and aborts unless its list has these points. */
void rig_expect (Rig *rig, GstBuffer *buffer, const gchar *points);
