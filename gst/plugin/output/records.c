#include "records.h"

#include <string.h>

#define YES_OR_NO(condition) ((condition) ? "true" : "false")

/* A list has millions of these, and printf would be most of its cost. */
static gchar *
put_integer (gchar *to, gint32 value, gchar after)
{
  guint32 rest = value < 0 ? 0u - (guint32) value : (guint32) value;
  gchar digits[10];
  guint n = 0;

  if (value < 0)
    *to++ = '-';
  do
    digits[n++] = (gchar) ('0' + rest % 10);
  while (rest /= 10);
  while (n > 0)
    *to++ = digits[--n];
  *to++ = after;
  return to;
}

static void
append_point (GString *text, const gchar *before, gsize before_bytes,
    GstPixelListPoint point, gchar after)
{
  gchar field[32];
  gchar *end = put_integer (
      put_integer (put_integer (field, point.x, ','), point.y, ','),
      point.value, after);

  g_string_append_len (text, before, (gssize) before_bytes);
  g_string_append_len (text, field, end - field);
}

/* Both formats take the same arguments, in the same order. */
#define APPEND_BLOB(text, format, blob)                                       \
  G_STMT_START                                                                \
  {                                                                           \
    gchar real[4][G_ASCII_DTOSTR_BUF_SIZE];                                   \
                                                                              \
    g_string_append_printf (text, format, format_real (real[0], (blob)->x),   \
        format_real (real[1], (blob)->y), (blob)->area, (blob)->sum,          \
        (blob)->peak, (blob)->box_x, (blob)->box_y, (blob)->box_width,        \
        (blob)->box_height, format_real (real[2], (blob)->angle),             \
        format_real (real[3], (blob)->elongation),                            \
        YES_OR_NO ((blob)->flags &GST_PIXEL_LIST_BLOB_FLAG_TOUCHES_EDGE),     \
        YES_OR_NO ((blob)->flags &GST_PIXEL_LIST_BLOB_FLAG_LIST_OVERFLOWED)); \
  }                                                                           \
  G_STMT_END

/* Always with a point or an exponent, so that readers see one type. */
static const gchar *
format_real (gchar buffer[G_ASCII_DTOSTR_BUF_SIZE], gdouble value)
{
  g_ascii_formatd (buffer, G_ASCII_DTOSTR_BUF_SIZE, "%.14g", value + 0.0);
  if (!strpbrk (buffer, ".e"))
    g_strlcat (buffer, ".0", G_ASCII_DTOSTR_BUF_SIZE);
  return buffer;
}

static void
append_time (GString *text, GstClockTime time, const gchar *none)
{
  if (GST_CLOCK_TIME_IS_VALID (time))
    g_string_append_printf (text, "%" G_GUINT64_FORMAT, time);
  else
    g_string_append (text, none);
}

static void
append_json_string (GString *text, const gchar *string)
{
  g_string_append_c (text, '"');
  for (const gchar *c = string; *c; c++) {
    if ((guchar) *c < ' ')
      g_string_append_printf (text, "\\u%04x", *c);
    else if (*c == '"' || *c == '\\')
      g_string_append_printf (text, "\\%c", *c);
    else
      g_string_append_c (text, *c);
  }
  g_string_append_c (text, '"');
}

static void
append_json_blobs (GString *text, GstPixelListResult *result)
{
  guint n;
  const GstPixelListBlob *blobs = gst_pixel_list_result_get_blobs (result, &n);

  g_string_append (text, ",\"blobs\":[");
  for (guint i = 0; i < n; i++) {
    g_string_append (text, i > 0 ? "," : "");
    APPEND_BLOB (text,
        "{\"x\":%s,\"y\":%s,\"area\":%u,\"sum\":%" G_GUINT64_FORMAT
        ",\"peak\":%d,"
        "\"box\":[%u,%u,%u,%u],\"angle\":%s,\"elongation\":%s,\"touches-edge\":"
        "%s,"
        "\"list-overflowed\":%s}",
        &blobs[i]);
  }
  g_string_append_printf (text, "],\"blobs-total\":%u,\"blobs-overflow\":%s",
      gst_pixel_list_result_get_blobs_total (result),
      YES_OR_NO (gst_pixel_list_result_get_flags (result) &
          GST_PIXEL_LIST_FLAG_BLOBS_OVERFLOW));
}

void
pxl_records_append_json (
    GString *text, const PxlRecord *record, gboolean with_points)
{
  GstPixelListResult *result = record->result;
  GstPixelListFlags flags = gst_pixel_list_result_get_flags (result);
  guint stored;
  const GstPixelListPoint *points =
      gst_pixel_list_result_get_points (result, &stored);

  g_string_append_printf (
      text, "{\"frame\":%" G_GUINT64_FORMAT ",\"pts\":", record->frame);
  append_time (text, record->pts, "null");
  g_string_append (text, ",\"source\":");
  append_json_string (text, gst_pixel_list_result_get_source (result));
  g_string_append_printf (text,
      ",\"width\":%u,\"height\":%u,\"threshold\":%d,\"total\":%u,\"stored\":%u,"
      "\"overflow\":%s",
      gst_pixel_list_result_get_width (result),
      gst_pixel_list_result_get_height (result),
      gst_pixel_list_result_get_threshold (result),
      gst_pixel_list_result_get_total (result), stored,
      YES_OR_NO (flags & GST_PIXEL_LIST_FLAG_OVERFLOW));
  if (flags & GST_PIXEL_LIST_FLAG_NO_REFERENCE)
    g_string_append (text, ",\"no-reference\":true");
  if (with_points) {
    g_string_append (text, ",\"points\":[");
    for (guint i = 0; i < stored; i++)
      append_point (text, i > 0 ? ",[" : "[", i > 0 ? 2 : 1, points[i], ']');
    g_string_append_c (text, ']');
  }
  if (flags & GST_PIXEL_LIST_FLAG_HAS_BLOBS)
    append_json_blobs (text, result);
  g_string_append (text, "}\n");
}

/* A leading apostrophe keeps a spreadsheet from running the name as a formula.
 * Semicolons and tabs are quoted too, since some locales split at them. */
static void
append_csv_string (GString *text, const gchar *string)
{
  const gchar *first = string + strspn (string, " \t\r\n");
  gboolean formula = *first && strchr ("=+-@", *first);
  gboolean quoted = formula || strpbrk (string, "\",;\t\r\n");

  g_string_append (text, formula ? "\"'" : quoted ? "\"" : "");
  for (const gchar *c = string; *c; c++) {
    if (*c == '"')
      g_string_append_c (text, '"');
    g_string_append_c (text, *c);
  }
  g_string_append (text, quoted ? "\"" : "");
}

const gchar *
pxl_records_csv_header (PxlRowKind rows)
{
#define COMMON "frame,pts,source,total,overflow,"
  static const gchar *const headers[] = {
    [PXL_ROWS_POINTS] = COMMON "x,y,value\n",
    [PXL_ROWS_BLOBS] =
        COMMON "blobs-total,blobs-overflow,x,y,area,sum,peak,box-x,"
               "box-y,box-width,box-height,angle,elongation,"
               "touches-edge,list-overflowed\n",
    [PXL_ROWS_FRAMES] =
        COMMON "blobs-total,blobs-overflow,width,height,threshold,"
               "stored,no-reference\n",
  };

  return headers[rows];
}

void
pxl_records_append_csv (GString *text, const PxlRecord *record, PxlRowKind rows)
{
  GstPixelListResult *result = record->result;
  GstPixelListFlags flags = gst_pixel_list_result_get_flags (result);
  g_autoptr (GString) common = g_string_new (NULL);
  guint n_points, n_blobs;
  const GstPixelListPoint *points =
      gst_pixel_list_result_get_points (result, &n_points);
  const GstPixelListBlob *blobs =
      gst_pixel_list_result_get_blobs (result, &n_blobs);

  g_string_append_printf (common, "%" G_GUINT64_FORMAT ",", record->frame);
  append_time (common, record->pts, "");
  g_string_append_c (common, ',');
  append_csv_string (common, gst_pixel_list_result_get_source (result));
  g_string_append_printf (common, ",%u,%s,",
      gst_pixel_list_result_get_total (result),
      YES_OR_NO (flags & GST_PIXEL_LIST_FLAG_OVERFLOW));
  if (rows == PXL_ROWS_POINTS) {
    for (guint i = 0; i < n_points; i++)
      append_point (text, common->str, common->len, points[i], '\n');
    return;
  }

  if (flags & GST_PIXEL_LIST_FLAG_HAS_BLOBS)
    g_string_append_printf (common, "%u,%s,",
        gst_pixel_list_result_get_blobs_total (result),
        YES_OR_NO (flags & GST_PIXEL_LIST_FLAG_BLOBS_OVERFLOW));
  else
    g_string_append (common, ",,");
  for (guint i = 0; rows == PXL_ROWS_BLOBS && i < n_blobs; i++) {
    g_string_append (text, common->str);
    APPEND_BLOB (text,
        "%s,%s,%u,%" G_GUINT64_FORMAT ",%d,%u,%u,%u,%u,%s,%s,%s,%s\n",
        &blobs[i]);
  }
  if (rows == PXL_ROWS_FRAMES)
    g_string_append_printf (text, "%s%u,%u,%d,%u,%s\n", common->str,
        gst_pixel_list_result_get_width (result),
        gst_pixel_list_result_get_height (result),
        gst_pixel_list_result_get_threshold (result), n_points,
        YES_OR_NO (flags & GST_PIXEL_LIST_FLAG_NO_REFERENCE));
}
