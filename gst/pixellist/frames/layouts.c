#include "layouts.h"

#include <string.h>

/* Any other flag marks tiles, a palette or bit fields, or is newer than this
 * code. */
#define PLAIN_FLAGS                                              \
  (GST_VIDEO_FORMAT_FLAG_YUV | GST_VIDEO_FORMAT_FLAG_RGB |       \
      GST_VIDEO_FORMAT_FLAG_GRAY | GST_VIDEO_FORMAT_FLAG_ALPHA | \
      GST_VIDEO_FORMAT_FLAG_LE | GST_VIDEO_FORMAT_FLAG_UNPACK)

/* Where GStreamer's table disagrees with its own pack and unpack functions.
 * These go by the start of the name, since older headers lack some of them. */
static const struct
{
  const gchar *prefix;
  /* Of Y, U, V and alpha. */
  guint offset_bytes[GST_VIDEO_MAX_COMPONENTS];
  /* The table does not say that the words are little-endian, and that their
   * high bits are the sample. */
  gboolean is_high_in_le_words;
} errata[] = {
  { "VYUY", { 1, 2, 0 }, FALSE },
  { "v216", { 2, 0, 4 }, TRUE },
  { "Y210", { 0, 2, 6 }, TRUE },
  { "Y212_", { 0, 2, 6 }, FALSE },
  { "Y216_", { 0, 2, 6 }, FALSE },
  { "Y412_", { 2, 0, 4, 6 }, FALSE },
  { "Y416_", { 2, 0, 4, 6 }, FALSE },
  { "P010_", { 0, 0, 2 }, FALSE },
  { "P012_", { 0, 0, 2 }, FALSE },
  { "P016_", { 0, 0, 2 }, FALSE },
};

static void
apply_errata (GstVideoFormatInfo *format)
{
  /* These are in the host's byte order, and may not say so. */
  if (format->format == GST_VIDEO_FORMAT_ARGB64 ||
      format->format == GST_VIDEO_FORMAT_AYUV64)
    format->flags |= GST_VIDEO_FORMAT_FLAG_LE;
  for (gsize i = 0; i < G_N_ELEMENTS (errata); i++) {
    if (!g_str_has_prefix (format->name, errata[i].prefix))
      continue;
    memcpy (format->poffset, errata[i].offset_bytes, sizeof format->poffset);
    if (!errata[i].is_high_in_le_words)
      continue;
    format->flags |= GST_VIDEO_FORMAT_FLAG_LE;
    for (guint c = 0; c < format->n_components; c++)
      format->shift[c] = 16 - format->depth[c];
  }
}

/* GStreamer 1.22 does not flag the alpha of AV12. */
static gboolean
has_alpha (const GstVideoFormatInfo *format)
{
  return format->n_components > GST_VIDEO_COMP_A;
}

static gboolean
is_yuv_with_alpha_plane (const GstVideoFormatInfo *format)
{
  return GST_VIDEO_FORMAT_INFO_IS_YUV (format) && has_alpha (format) &&
      format->plane[GST_VIDEO_COMP_A] > 0;
}

guint
pxl_layouts_buffer_plane (const GstVideoFormatInfo *format, guint plane)
{
  if (plane == 0 || !is_yuv_with_alpha_plane (format))
    return plane;
  return plane == 1 ? format->n_planes - 1 : plane - 1;
}

/* The true table entry, with the engine's numbers for the planes. */
static GstVideoFormatInfo
correct (const GstVideoFormatInfo *listed)
{
  GstVideoFormatInfo format = *listed;

  apply_errata (&format);
  for (guint p = 0; p < listed->n_planes; p++)
    for (guint c = 0; c < listed->n_components; c++)
      if (listed->plane[c] == pxl_layouts_buffer_plane (listed, p))
        format.plane[c] = p;
  return format;
}

static guint
sample_bytes (const GstVideoFormatInfo *format)
{
  return format->depth[0] > 8 ? 2 : 1;
}

static gboolean
is_chroma (const GstVideoFormatInfo *format, guint c)
{
  return GST_VIDEO_FORMAT_INFO_IS_YUV (format) &&
      (c == GST_VIDEO_COMP_U || c == GST_VIDEO_COMP_V);
}

/* The table gives the bit fields of one word the same offset. It does that too
 * where nobody has filled the offsets in, and such a format needs an erratum. */
static gboolean
has_own_samples (const GstVideoFormatInfo *format, guint c)
{
  guint bytes = sample_bytes (format);

  for (guint other = 0; other < c; other++)
    if (format->plane[other] == format->plane[c] &&
        format->poffset[other] == format->poffset[c])
      return FALSE;
  return format->depth[c] == format->depth[0] &&
      format->shift[c] == format->shift[0] && format->depth[c] >= 8 &&
      format->depth[c] + format->shift[c] <= 8 * bytes &&
      format->poffset[c] % bytes == 0 &&
      (gint) (format->poffset[c] + bytes) <= format->pixel_stride[c];
}

/* The row loops load a pixel as one integer, or else as three bytes. */
static gboolean
has_readable_step (const GstVideoFormatInfo *format, guint c)
{
  gint step = format->pixel_stride[c], bytes = (gint) sample_bytes (format);

  return step == bytes || step == 2 * bytes || step == 4 * bytes ||
      (step == 3 && bytes == 1 && format->n_planes == 1);
}

/* Components that give values have a sample for each pixel, all in the first
 * plane or each in its own. */
static gboolean
values_fit (const GstVideoFormatInfo *format, guint c)
{
  return format->w_sub[c] == 0 && format->h_sub[c] == 0 &&
      format->pixel_stride[c] == format->pixel_stride[0] &&
      (format->n_planes == 1 ||
          format->pixel_stride[c] == (gint) sample_bytes (format)) &&
      (GST_VIDEO_FORMAT_INFO_IS_RGB (format) || format->plane[c] <= (c > 0));
}

/* U and V are spaced alike, among the Y or in planes that give no values. */
static gboolean
chroma_fits (const GstVideoFormatInfo *format, guint c)
{
  const guint u = GST_VIDEO_COMP_U;

  if (format->pixel_stride[c] != format->pixel_stride[u] ||
      format->w_sub[c] != format->w_sub[u] ||
      format->h_sub[c] != format->h_sub[u])
    return FALSE;
  if (format->n_planes > 1)
    return format->plane[c] > (guint) is_yuv_with_alpha_plane (format);
  return format->h_sub[c] == 0 &&
      format->pixel_stride[c] == format->pixel_stride[0] << format->w_sub[c];
}

gboolean
pxl_layouts_fit (const GstVideoFormatInfo *listed)
{
  GstVideoFormatInfo format = correct (listed);

  if (format.flags & ~PLAIN_FLAGS ||
      (GST_VIDEO_FORMAT_INFO_IS_GRAY (&format) ? format.n_components != 1
                                               : format.n_components < 3))
    return FALSE;
  for (guint c = 0; c < format.n_components; c++)
    if (!has_own_samples (&format, c) || !has_readable_step (&format, c) ||
        !(is_chroma (&format, c) ? chroma_fits (&format, c)
                                 : values_fit (&format, c)))
      return FALSE;
  return TRUE;
}

PxlFormat
pxl_layouts_describe (const GstVideoFormatInfo *listed)
{
  GstVideoFormatInfo info = correct (listed);
  PxlFormat format = {
    .layout = {
        .sample_bytes = sample_bytes (&info),
        .step_bytes = (guint32) info.pixel_stride[0],
        .big_endian =
            sample_bytes (&info) == 2 && !GST_VIDEO_FORMAT_INFO_IS_LE (&info),
        .shift = info.shift[0],
        .max = (1u << info.depth[0]) - 1,
    },
    .has_rgb = GST_VIDEO_FORMAT_INFO_IS_RGB (&info),
    .has_alpha = has_alpha (&info),
  };

  for (guint c = 0; c < PXL_N_COMPONENTS; c++) {
    if (pxl_format_has_component (&format, c)) {
      format.plane[c] = info.plane[c];
      format.offset_bytes[c] = info.poffset[c];
      format.n_planes = MAX (format.n_planes, info.plane[c] + 1);
    }
  }
  return format;
}

PxlYuv
pxl_layouts_describe_yuv (const GstVideoInfo *info)
{
  GstVideoFormatInfo format = correct (info->finfo);
  gint black[GST_VIDEO_MAX_COMPONENTS], range[GST_VIDEO_MAX_COMPONENTS];
  PxlYuv yuv = {
    .plane = { format.plane[1], format.plane[2] },
    .offset_bytes = { (gint) format.poffset[1], (gint) format.poffset[2] },
    .step_bytes = (guint) format.pixel_stride[1],
    .x_shift = format.w_sub[1],
    .y_shift = format.h_sub[1],
  };

  gst_video_color_range_offsets (
      info->colorimetry.range, info->finfo, black, range);
  yuv.black = (guint) black[0];
  yuv.white = (guint) (black[0] + range[0]);
  yuv.chroma_range = (guint) range[1];
  if (!gst_video_color_matrix_get_Kr_Kb (
          info->colorimetry.matrix, &yuv.kr, &yuv.kb))
    gst_video_color_matrix_get_Kr_Kb (
        GST_VIDEO_COLOR_MATRIX_BT601, &yuv.kr, &yuv.kb);
  return yuv;
}
