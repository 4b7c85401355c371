#include "input.h"

#include "core/error.h"
#include "fields.h"
#include "layouts.h"
#include "stride.h"

/* The first component in @plane, which gives the plane's size. */
static gint
component_in (const GstVideoFormatInfo *format, guint plane)
{
  gint components[GST_VIDEO_MAX_COMPONENTS];

  gst_video_format_info_component (format, plane, components);
  return components[0];
}

/* *@stride_bytes becomes that of the first plane. */
static gboolean
check_size_by_caps (
    const PxlStream *stream, gsize size, gint *stride_bytes, GError **error)
{
  gboolean bits = stream->shape.format.layout.packing != PXL_PACKING_SAMPLES;

  if (stream->is_drm)
    return PXL_FAIL (error, PXL_ERROR_FRAME,
        "The buffer has DMA_DRM caps and no video meta, so its strides are "
        "unknown. Add a GstVideoMeta.");
  if (!bits && !pxl_stride_from_size (stream, size, stride_bytes, error))
    return FALSE;
  if (*stride_bytes != stream->info.stride[0])
    return pxl_formats_check_size (
        stream->shape.width, stream->shape.height, size, error);
  if (size < stream->info.size || (bits && size != stream->info.size))
    return PXL_FAIL (error, PXL_ERROR_FRAME,
        "The buffer has %" G_GSIZE_FORMAT " bytes, "
        "but its caps (%ux%u, rows of %d bytes) need %" G_GSIZE_FORMAT ". "
        "Correct the caps, or %s.",
        size, stream->shape.width, stream->shape.height, stream->info.stride[0],
        stream->info.size,
        bits ? "send one frame a buffer with rows padded to whole bytes"
             : "give the real strides in a GstVideoMeta");
  return TRUE;
}

/* @whole is the frame that the meta describes. */
static gboolean
check_size_by_meta (const PxlStream *stream, const PxlShape *whole,
    const GstVideoMeta *meta, gsize size, GError **error)
{
  const GstVideoFormatInfo *format = stream->info.finfo;
  guint64 all_bytes = 0;

  if ((stream->is_raw && meta->format != format->format &&
          !(stream->is_drm &&
              meta->format == gst_video_format_from_string ("DMA_DRM"))) ||
      meta->n_planes < format->n_planes)
    return PXL_FAIL (error, PXL_ERROR_FRAME,
        "The buffer's video meta is not for the caps' format, %s. Correct the "
        "one or the other.",
        format->name);

  for (guint p = 0; p < format->n_planes; p++) {
    gint component = component_in (format, p);
    guint64 rows = (guint) GST_VIDEO_FORMAT_INFO_SCALE_HEIGHT (
        format, component, (gint) whole->height);
    guint64 row_bytes = p == 0 ? pxl_shape_row_bytes (whole)
                               : (guint64) GST_VIDEO_FORMAT_INFO_SCALE_WIDTH (
                                     format, component, (gint) whole->width) *
            (guint) format->pixel_stride[component];
    guint64 bytes = (rows - 1) * (guint) meta->stride[p] + row_bytes;

    if (meta->stride[p] < (gint64) row_bytes)
      return PXL_FAIL (error, PXL_ERROR_FRAME,
          "The buffer's video meta gives plane %u a stride of %d, "
          "but a row has %" G_GUINT64_FORMAT " bytes. Correct the meta.",
          p, meta->stride[p], row_bytes);
    if (meta->offset[p] > size || bytes > size - meta->offset[p])
      return PXL_FAIL (error, PXL_ERROR_FRAME,
          "The buffer has %" G_GSIZE_FORMAT " bytes, but its video meta puts "
          "%" G_GUINT64_FORMAT " of plane %u at offset %" G_GSIZE_FORMAT
          ". Correct the meta.",
          size, bytes, p, meta->offset[p]);
    all_bytes += bytes;
  }
  return pxl_formats_check_size (whole->width, whole->height, all_bytes, error);
}

/* v4l2src gives Bayer frames a video meta without planes, which says
 * nothing. */
static const GstVideoMeta *
get_layout_meta (GstBuffer *buffer)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  return meta && meta->n_planes > 0 ? meta : NULL;
}

/* As in GStreamer's converter, in a mixed stream each buffer says so itself. */
static gboolean
is_interlaced (const PxlStream *stream, GstBuffer *buffer)
{
  GstVideoInterlaceMode mode = stream->info.interlace_mode;

  return mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
      (mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
          GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED));
}

/* U and V are only read by the colour gate. @strides and @offsets are in the
 * engine's order of planes. The frame starts at (@x, @y) in a picture of
 * @whole_height. */
static void
locate_chroma (PxlFrame *frame, const gint *strides, const gsize *offsets,
    guint x, guint y, guint whole_height)
{
  PxlYuv *yuv = &frame->yuv;
  guint first_row;

  yuv->x_phase = x % (1u << yuv->x_shift);
  yuv->y_phase = y % (1u << (yuv->y_shift + yuv->is_interlaced));
  first_row = (y - yuv->y_phase) >> yuv->y_shift;
  yuv->n_rows = ((whole_height - 1) >> yuv->y_shift) + 1 - first_row;
  for (guint c = 0; c < 2; c++) {
    guint p = yuv->plane[c];

    if (p == 0)
      yuv->offset_bytes[c] -=
          (gint) (yuv->x_phase * frame->shape.format.layout.step_bytes);
    else
      frame->planes[p] = (PxlPlane){ .stride_bytes = (gsize) strides[p],
        .offset_bytes = offsets[p] + first_row * (gsize) strides[p] +
            (gsize) (x >> yuv->x_shift) * yuv->step_bytes };
  }
}

gboolean
pxl_input_locate (
    PxlInput *input, const PxlStream *stream, GstBuffer *buffer, GError **error)
{
  const GstVideoMeta *meta = get_layout_meta (buffer);
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);
  GstVideoCropMeta view = { .width = stream->shape.width,
    .height = stream->shape.height };
  gsize size = gst_buffer_get_size (buffer);
  gint strides[PXL_MAX_PLANES] = { 0 };
  gsize offsets[PXL_MAX_PLANES] = { 0 };
  guint meta_rows = meta ? pxl_fields_count_rows (&stream->info, meta) : 0;
  PxlShape whole = stream->shape;
  gint first_stride = stream->info.stride[0];

  *input = (PxlInput){
    .frame.shape = stream->shape, .frame.yuv = stream->yuv, .buffer = buffer
  };
  if (size == 0 && GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP))
    return input->frame.is_gap = TRUE;

  if (crop)
    view = pxl_fields_crop (&stream->info, meta, crop);
  /* With a crop meta the caps may give either size, and the video meta gives
   * the whole one. Otherwise that counts only where it is smaller than the
   * caps', since it may include padding. */
  if (meta && (crop || meta->width < whole.width || meta_rows < whole.height)) {
    whole.width = meta->width;
    whole.height = meta_rows;
  }
  if (!pxl_formats_check_size (whole.width, whole.height, 0, error) ||
      !pxl_formats_check_size (view.width, view.height, 0, error) ||
      !(meta ? check_size_by_meta (stream, &whole, meta, size, error)
             : check_size_by_caps (stream, size, &first_stride, error)))
    return FALSE;
  if ((guint64) view.x + view.width > whole.width ||
      (guint64) view.y + view.height > whole.height)
    return PXL_FAIL (error, PXL_ERROR_FRAME,
        "The buffer holds %ux%u pixels, but its %s for %ux%u at (%u, %u). "
        "Correct the one or the other.",
        whole.width, whole.height, crop ? "crop meta asks" : "caps ask",
        view.width, view.height, view.x, view.y);
  input->left = view.x;
  input->top = view.y;
  if (whole.format.layout.packing != PXL_PACKING_SAMPLES) {
    if (view.x % 8 != 0)
      return PXL_FAIL (error, PXL_ERROR_FRAME,
          "The crop meta starts a bit mask at x=%u. Use a multiple of 8, or "
          "roi-x.",
          view.x);
    view.x /= 8;
  }

  for (guint p = 0; p < stream->info.finfo->n_planes; p++) {
    guint from = pxl_layouts_buffer_plane (stream->info.finfo, p);

    strides[p] = meta ? meta->stride[from]
        : p == 0      ? first_stride
                      : stream->info.stride[from];
    offsets[p] = meta ? meta->offset[from] : stream->info.offset[from];
  }
  input->frame.shape.width = view.width;
  input->frame.shape.height = view.height;
  for (guint p = 0; p < whole.format.n_planes; p++) {
    PxlPlane *plane = &input->frame.planes[p];

    plane->stride_bytes = (gsize) strides[p];
    plane->offset_bytes = offsets[p] + view.y * plane->stride_bytes +
        (gsize) view.x * whole.format.layout.step_bytes;
  }
  if (pxl_yuv_is_set (&stream->yuv)) {
    input->frame.yuv.is_interlaced =
        stream->yuv.y_shift > 0 && is_interlaced (stream, buffer);
    locate_chroma (
        &input->frame, strides, offsets, view.x, view.y, whole.height);
  }
  return TRUE;
}

gboolean
pxl_input_add_chroma (PxlInput *input, GError **error)
{
  PxlFrame *frame = &input->frame;
  PxlExtent first;

  frame->with_chroma = pxl_yuv_is_set (&frame->yuv) && !frame->is_gap;
  first = pxl_frame_extent (frame, 0, 0, frame->shape.height);
  /* The other planes have been checked whole. */
  if (frame->with_chroma &&
      (gsize) ((gssize) frame->planes[0].offset_bytes + first.start) +
              first.bytes >
          gst_buffer_get_size (input->buffer))
    return PXL_FAIL (error, PXL_ERROR_FRAME,
        "The buffer ends before the chroma of its last pixel. Pad each row to "
        "a whole pair of pixels.");
  return TRUE;
}

void
pxl_input_use_copy (PxlInput *input, GstBuffer *copy)
{
  g_assert (input->n_maps == 0 && !input->original);
  input->original = input->buffer;
  input->buffer = copy;
}

gboolean
pxl_input_map (PxlInput *input, GError **error)
{
  PxlFrame *frame = &input->frame;

  for (guint p = input->n_maps;
       p < pxl_frame_n_planes (frame) && !frame->is_gap; p++) {
    PxlPlane *plane = &frame->planes[p];
    PxlExtent all = pxl_frame_extent (frame, p, 0, frame->shape.height);
    guint index, length;
    gsize skip_bytes;

    /* Mapping the whole buffer would merge its memories, and so copy the
     * chroma. */
    if (!gst_buffer_find_memory (input->buffer,
            (gsize) ((gssize) plane->offset_bytes + all.start), all.bytes,
            &index, &length, &skip_bytes) ||
        !gst_buffer_map_range (
            input->buffer, index, (gint) length, &input->maps[p], GST_MAP_READ))
      return PXL_FAIL (error, PXL_ERROR_FRAME,
          "The buffer's memory cannot be mapped for reading. Download or copy "
          "it before this element.");
    input->n_maps++;
    plane->data = input->maps[p].data + skip_bytes - all.start;
  }
  return TRUE;
}

void
pxl_input_clear (PxlInput *input)
{
  while (input->n_maps > 0)
    gst_buffer_unmap (input->buffer, &input->maps[--input->n_maps]);
  if (input->original) {
    gst_buffer_unref (input->buffer);
    input->buffer = g_steal_pointer (&input->original);
  }
}
