#include "file-kinds.h"

#include <string.h>

#define STARTS_WITH(data, size, text) \
  ((size) >= sizeof (text) - 1 && memcmp (data, text, sizeof (text) - 1) == 0)

static gboolean
always (const gchar *data, gsize size)
{
  return TRUE;
}

/* ImageMagick also runs scripts and renders documents. */
static gboolean
is_bmp_or_sun_raster (const gchar *data, gsize size)
{
  return STARTS_WITH (data, size, "BM") ||
      STARTS_WITH (data, size, "\x59\xa6\x6a\x95");
}

/* Its digits need no spaces between them, and libvips misreads them without. */
static gboolean
is_plain_pbm (const gchar *data, gsize size)
{
  return STARTS_WITH (data, size, "P1");
}

/* Moves *@at past the next number of a Netpbm file, and past any comments
 * before it. Returns that number, or -1 if something else comes first. */
static gint64
read_netpbm_number (const gchar **at, const gchar *end)
{
  gint64 number = -1;

  for (gboolean in_comment = FALSE; *at < end; ++*at) {
    in_comment = **at == '#' || (in_comment && **at != '\n');
    if (!in_comment && !g_ascii_isspace (**at))
      break;
  }
  for (; *at < end && g_ascii_isdigit (**at) && number < G_MAXINT; ++*at)
    number = 10 * MAX (number, 0) + (**at - '0');
  return number;
}

/* libvips takes missing or mistyped samples of PBM, PGM and PPM for zeros. */
static gboolean
netpbm_is_whole (const gchar *data, gsize size)
{
  const gchar *at = data + 2, *end = data + size;
  gint kind = data[1] - '0';
  gint64 width = read_netpbm_number (&at, end),
         height = read_netpbm_number (&at, end);
  gint64 max = kind == 4 ? 1 : read_netpbm_number (&at, end);
  gint64 row_samples = width * (kind % 3 == 0 ? 3 : 1), n_spare_bytes;

  /* Otherwise it has floating-point samples, and libvips checks its size. */
  if (kind < 1 || kind > 6)
    return TRUE;
  if (kind <= 3) {
    for (gint64 i = 0; i < row_samples * height; i++) {
      gint64 sample = read_netpbm_number (&at, end);

      if (sample < 0 || sample > max)
        return FALSE;
    }
    return read_netpbm_number (&at, end) < 0;
  }
  n_spare_bytes = end - at - 1 -
      height *
          (kind == 4 ? (width + 7) / 8 : row_samples * (max > 255 ? 2 : 1));
  /* A header that ends in CR LF would shift every sample by a byte. */
  return n_spare_bytes == 0 || (n_spare_bytes > 0 && *at != '\r');
}

/* Only these loaders are ever run. */
static const PxlFileKind kinds[] = {
  { "VipsForeignLoadPng", always, always, pxl_learn_png, NULL },
  { "VipsForeignLoadPpm", is_plain_pbm, always, pxl_learn_nothing,
      "magickload" },
  { "VipsForeignLoadPpm", always, netpbm_is_whole, pxl_learn_nothing, NULL },
  { "VipsForeignLoadNsgif", always, always, pxl_learn_gif, NULL },
  { "VipsForeignLoadFits", always, always, pxl_learn_fits, NULL },
  { "VipsForeignLoadOpenexr", always, always, pxl_learn_openexr, NULL },
  { "VipsForeignLoadMagick", is_bmp_or_sun_raster, always, pxl_learn_bmp,
      NULL },
  { "VipsForeignLoadTiff", always, always, pxl_learn_tiff, NULL },
  { "VipsForeignLoadWebp", always, always, pxl_learn_webp, NULL },
  { "VipsForeignLoadJp2k", always, always, pxl_learn_jpeg_2000, NULL },
  { "VipsForeignLoadJpeg", always, always, pxl_learn_jpeg, NULL },
  { "VipsForeignLoadHeif", always, always, pxl_learn_heif_or_jpeg_xl, NULL },
  { "VipsForeignLoadJxl", always, always, pxl_learn_heif_or_jpeg_xl, NULL },
};

const PxlFileKind *
pxl_find_file_kind (const gchar *class_name, const gchar *data, gsize size)
{
  for (gsize i = 0; class_name && i < G_N_ELEMENTS (kinds); i++)
    if (g_str_has_prefix (class_name, kinds[i].class_prefix) &&
        kinds[i].is_allowed (data, size))
      return &kinds[i];
  return NULL;
}
