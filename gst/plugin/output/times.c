#include "times.h"

PxlTimes
pxl_times_in_segment (const GstSegment *segment, GstClockTime pts)
{
  PxlTimes times = { pts, GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE,
    GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE, GST_BUFFER_OFFSET_NONE };

  if (segment->format == GST_FORMAT_TIME) {
    /* A frame that reaches into the segment is shown from the segment's start. */
    pts = MAX (pts, segment->start);
    times.running_time =
        gst_segment_to_running_time (segment, GST_FORMAT_TIME, pts);
    times.stream_time =
        gst_segment_to_stream_time (segment, GST_FORMAT_TIME, pts);
  }
  return times;
}

gboolean
pxl_segment_shows_buffer (const GstSegment *segment, GstBuffer *buffer)
{
  GstClockTime start = GST_BUFFER_PTS (buffer);
  GstClockTime end = GST_BUFFER_DURATION_IS_VALID (buffer)
      ? start + GST_BUFFER_DURATION (buffer)
      : start;

  return segment->format != GST_FORMAT_TIME ||
      !GST_CLOCK_TIME_IS_VALID (start) ||
      gst_segment_clip (segment, GST_FORMAT_TIME, start, end, NULL, NULL);
}

/* A pipeline chooses its base time on the way to PLAYING, unless the
 * application has taken that over. While it prerolls, also after a seek, there
 * is only the last one or none. Its elements learn of a new one a little later,
 * so the pipeline itself is asked. */
static GstClockTime
get_base_time (GstElement *element)
{
  g_autoptr (GstObject) top = gst_object_ref (element);
  GstElement *pipeline;
  GstClockTime base_time;
  GstObject *parent;
  gboolean is_chosen;

  while ((parent = gst_object_get_parent (top))) {
    gst_object_unref (top);
    top = parent;
  }
  pipeline = GST_ELEMENT (top);
  GST_OBJECT_LOCK (pipeline);
  base_time = (GstClockTime) pipeline->base_time;
  is_chosen = !GST_CLOCK_TIME_IS_VALID (pipeline->start_time) ||
      (pipeline->clock &&
          (GST_STATE (pipeline) == GST_STATE_PLAYING ||
              (GST_STATE_NEXT (pipeline) == GST_STATE_PLAYING &&
                  base_time != 0)));
  GST_OBJECT_UNLOCK (pipeline);
  return is_chosen ? base_time : GST_CLOCK_TIME_NONE;
}

PxlTimes
pxl_times_of_buffer (
    GstElement *element, const GstSegment *segment, GstBuffer *buffer)
{
  const GstReferenceTimestampMeta *reference =
      gst_buffer_get_reference_timestamp_meta (buffer, NULL);
  PxlTimes times = pxl_times_in_segment (segment, GST_BUFFER_PTS (buffer));
  GstClockTime base_time = get_base_time (element);

  if (GST_CLOCK_TIME_IS_VALID (times.running_time) &&
      GST_CLOCK_TIME_IS_VALID (base_time))
    times.clock_time = base_time + times.running_time;
  if (reference)
    times.reference_time = reference->timestamp;
  times.offset = GST_BUFFER_OFFSET (buffer);
  return times;
}
