/* What the files of the formats test share. Frames are packed and unpacked by
 * GStreamer's own functions, which do not use the offsets in its table. */
#pragma once

#include "rig.h"

/* The GstVideoFormatInfo of each format in the element's pad template. */
GPtrArray *list_raw_formats (const gchar *element);

static inline gboolean
has_alpha (const GstVideoFormatInfo *format)
{
  return format->n_components == 4;
}

Image *random_image (
    const GstVideoFormatInfo *format, guint width, guint height, GRand *rand);

/* @rand is as for video_frame(). */
GstSample *sample_of (const Image *image, GstVideoFormat format, GRand *rand);

GstBuffer *with_crop (
    GstBuffer *buffer, guint x, guint y, guint width, guint height);

/* The visible part of @buffer as GStreamer unpacks it, which gives each pixel
 * the U and V that it shares with its neighbours. */
Image *unpack_crop (
    GstBuffer *buffer, GstVideoInfo *info, const GstVideoCropMeta *crop);

/* Aborts unless @result has @image's size, and the naive reference's points. */
void expect_selection (GstPixelListResult *result, const Image *image,
    const Image *reference, const Choices *choices);

void add_colour_tests (void);
void add_list_tests (void);
void add_reader_tests (void);
void add_field_tests (void);
