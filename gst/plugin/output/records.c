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
append_point (GString *text, GstPixelListPoint point, gchar after)
{
  gchar field[32];
  gchar *end = put_integer (
      put_integer (put_integer (field, point.x, ','), point.y, ','),
      point.value, after);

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

/* Appends @before and a time or offset, or @none for one that is unknown. */
static void
append_optional (
    GString *text, const gchar *before, guint64 number, const gchar *none)
{
  g_string_append (text, before);
  if (number != G_MAXUINT64)
    g_string_append_printf (text, "%" G_GUINT64_FORMAT, number);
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
write_json_blobs (PxlTextStream *stream, GstPixelListResult *result)
{
  guint n;
  const GstPixelListBlob *blobs = gst_pixel_list_result_get_blobs (result, &n);

  g_string_append (stream->text, ",\"blobs\":[");
  for (guint i = 0; i < n && pxl_text_stream_make_room (stream); i++) {
    g_string_append (stream->text, i > 0 ? "," : "");
    APPEND_BLOB (stream->text,
        "{\"x\":%s,\"y\":%s,\"area\":%u,\"sum\":%" G_GUINT64_FORMAT ","
        "\"peak\":%d,\"box\":[%u,%u,%u,%u],\"angle\":%s,\"elongation\":%s,"
        "\"touches-edge\":%s,\"list-overflowed\":%s}",
        &blobs[i]);
  }
  g_string_append_printf (stream->text,
      "],\"blobs-total\":%u,\"blobs-overflow\":%s",
      gst_pixel_list_result_get_blobs_total (result),
      YES_OR_NO (gst_pixel_list_result_get_flags (result) &
          GST_PIXEL_LIST_FLAG_BLOBS_OVERFLOW));
}

void
pxl_records_write_json (
    PxlTextStream *stream, const PxlRecord *record, gboolean with_points)
{
  const PxlTimes *times = &record->times;
  GString *text = stream->text;
  GstPixelListResult *result = record->result;
  GstPixelListFlags flags = gst_pixel_list_result_get_flags (result);
  guint stored = gst_pixel_list_result_get_stored (result);

  g_string_append_printf (text, "{\"frame\":%" G_GUINT64_FORMAT, record->frame);
  append_optional (text, ",\"pts\":", times->pts, "null");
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
    const GstPixelListPoint *points =
        gst_pixel_list_result_get_points (result, &stored);

    g_string_append (text, ",\"points\":[");
    for (guint i = 0; i < stored && pxl_text_stream_make_room (stream); i++) {
      g_string_append_len (stream->text, i > 0 ? ",[" : "[", i > 0 ? 2 : 1);
      append_point (stream->text, points[i], ']');
    }
    g_string_append_c (stream->text, ']');
  }
  if (flags & GST_PIXEL_LIST_FLAG_HAS_BLOBS)
    write_json_blobs (stream, result);

  /* Sending a piece has replaced the string. */
  text = stream->text;
  append_optional (text, ",\"time\":", times->stream_time, "null");
  append_optional (text, ",\"clock-time\":", times->clock_time, "null");
  append_optional (text, ",\"reference-time\":", times->reference_time, "null");
  append_optional (text, ",\"offset\":", times->offset, "null");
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

#define LIST_COLUMNS "frame,pts,source,total,overflow"
#define POINT_COLUMNS LIST_COLUMNS ",x,y,value"
#define BLOB_COLUMNS                                           \
  LIST_COLUMNS                                                 \
  ",blobs-total,blobs-overflow,x,y,area,sum,peak,box-x,box-y," \
  "box-width,box-height,angle,elongation,touches-edge,list-overflowed"
#define FRAME_COLUMNS \
  LIST_COLUMNS        \
  ",blobs-total,blobs-overflow,width,height,threshold,stored,no-reference"
#define TIME_COLUMNS ",time,clock-time,reference-time,offset"

const gchar *
pxl_records_csv_header (PxlRowKind rows, PxlColumns columns)
{
  static const gchar *const headers[][2] = {
    [PXL_ROWS_POINTS] = { POINT_COLUMNS "\n", POINT_COLUMNS TIME_COLUMNS "\n" },
    [PXL_ROWS_BLOBS] = { BLOB_COLUMNS "\n", BLOB_COLUMNS TIME_COLUMNS "\n" },
    [PXL_ROWS_FRAMES] = { FRAME_COLUMNS "\n", FRAME_COLUMNS TIME_COLUMNS "\n" },
  };

  return headers[rows][columns];
}

/* What each of a list's rows starts with, up to a comma. */
static GString *
make_row_start (const PxlRecord *record, PxlRowKind rows)
{
  GstPixelListResult *result = record->result;
  GstPixelListFlags flags = gst_pixel_list_result_get_flags (result);
  GString *start = g_string_new (NULL);

  g_string_append_printf (start, "%" G_GUINT64_FORMAT, record->frame);
  append_optional (start, ",", record->times.pts, "");
  g_string_append_c (start, ',');
  append_csv_string (start, gst_pixel_list_result_get_source (result));
  g_string_append_printf (start, ",%u,%s,",
      gst_pixel_list_result_get_total (result),
      YES_OR_NO (flags & GST_PIXEL_LIST_FLAG_OVERFLOW));
  if (rows != PXL_ROWS_POINTS && flags & GST_PIXEL_LIST_FLAG_HAS_BLOBS)
    g_string_append_printf (start, "%u,%s,",
        gst_pixel_list_result_get_blobs_total (result),
        YES_OR_NO (flags & GST_PIXEL_LIST_FLAG_BLOBS_OVERFLOW));
  else if (rows != PXL_ROWS_POINTS)
    g_string_append (start, ",,");
  return start;
}

/* What each of a list's rows ends with, after its last standard column. */
static GString *
make_row_end (const PxlTimes *times, PxlColumns columns)
{
  GString *end = g_string_new (NULL);

  if (columns == PXL_COLUMNS_ALL) {
    append_optional (end, ",", times->stream_time, "");
    append_optional (end, ",", times->clock_time, "");
    append_optional (end, ",", times->reference_time, "");
    append_optional (end, ",", times->offset, "");
  }
  return g_string_append_c (end, '\n');
}

void
pxl_records_write_csv (PxlTextStream *stream, const PxlRecord *record,
    PxlRowKind rows, PxlColumns columns)
{
  GstPixelListResult *result = record->result;
  g_autoptr (GString) start = make_row_start (record, rows);
  g_autoptr (GString) end = make_row_end (&record->times, columns);
  guint n_points = gst_pixel_list_result_get_stored (result), n_blobs;
  const GstPixelListBlob *blobs =
      gst_pixel_list_result_get_blobs (result, &n_blobs);

  if (rows == PXL_ROWS_POINTS) {
    const GstPixelListPoint *points =
        gst_pixel_list_result_get_points (result, &n_points);

    for (guint i = 0; i < n_points && pxl_text_stream_make_room (stream); i++) {
      g_string_append_len (stream->text, start->str, (gssize) start->len);
      append_point (stream->text, points[i], end->str[0]);
      if (end->len > 1)
        g_string_append_len (stream->text, end->str + 1, (gssize) end->len - 1);
    }
  } else if (rows == PXL_ROWS_BLOBS) {
    for (guint i = 0; i < n_blobs && pxl_text_stream_make_room (stream); i++) {
      g_string_append (stream->text, start->str);
      APPEND_BLOB (stream->text,
          "%s,%s,%u,%" G_GUINT64_FORMAT ",%d,%u,%u,%u,%u,%s,%s,%s,%s",
          &blobs[i]);
      g_string_append (stream->text, end->str);
    }
  } else {
    g_string_append_printf (stream->text, "%s%u,%u,%d,%u,%s%s", start->str,
        gst_pixel_list_result_get_width (result),
        gst_pixel_list_result_get_height (result),
        gst_pixel_list_result_get_threshold (result), n_points,
        YES_OR_NO (gst_pixel_list_result_get_flags (result) &
            GST_PIXEL_LIST_FLAG_NO_REFERENCE),
        end->str);
  }
}
