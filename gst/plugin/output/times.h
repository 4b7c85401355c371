/* When a frame was taken, in each of the ways that a user may mean that. */
#pragma once

#include <gst/gst.h>

/* Nanoseconds, but for @offset. G_MAXUINT64 stands for unknown in each. */
typedef struct
{
  guint64 pts, running_time, stream_time, clock_time, reference_time, offset;
} PxlTimes;

/* The times of @pts in @segment, for what has no buffer of its own. */
PxlTimes pxl_times_in_segment (const GstSegment *segment, GstClockTime pts);

/* Whether a sink would show @buffer. After a seek a demuxer also sends frames
 * from outside the range, and leaves it to a decoder or sink to drop them. */
gboolean pxl_segment_shows_buffer (
    const GstSegment *segment, GstBuffer *buffer);

/* @segment is the one that @buffer reached @element in. */
PxlTimes pxl_times_of_buffer (
    GstElement *element, const GstSegment *segment, GstBuffer *buffer);
