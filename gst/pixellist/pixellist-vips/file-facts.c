#define _GNU_SOURCE
#include "file-facts.h"

#include <string.h>
#include <tiffio.h>

#define FIND(file, text)     \
  ((const guint8 *) memmem ( \
      (file)->data, (file)->size, text, sizeof (text) - 1))

/* The byte at @offset from @start, or 0 if there is none. */
static guint
byte_at (const PxlFile *file, const guint8 *start, gsize offset)
{
  return start && offset < (gsize) (file->data + file->size - start)
      ? start[offset]
      : 0;
}

/* Entries are @step bytes apart, and have their green in the second byte. */
static void
read_table (const PxlFile *file, const guint8 *start, gsize offset, gsize step,
    gboolean is_bgr, PxlFileFacts *facts)
{
  facts->has_table = TRUE;
  for (gsize i = 0; i < PXL_TABLE_SIZE; i++, offset += step)
    facts->table[i] = byte_at (file, start, offset + (is_bgr ? 2 : 0)) << 16 |
        byte_at (file, start, offset + 1) << 8 |
        byte_at (file, start, offset + (is_bgr ? 0 : 2));
}

void
pxl_learn_nothing (const PxlFile *file, PxlFileFacts *facts)
{
}

/* Its table follows the second header, which starts with its own size. */
void
pxl_learn_bmp (const PxlFile *file, PxlFileFacts *facts)
{
  const gsize second_header = 14, bits_per_pixel = 28;

  if (byte_at (file, file->data, 0) == 'B' &&
      byte_at (file, file->data, bits_per_pixel) == 8)
    read_table (file, file->data,
        second_header + byte_at (file, file->data, second_header), 4, TRUE,
        facts);
}

void
pxl_learn_fits (const PxlFile *file, PxlFileFacts *facts)
{
  facts->is_flipped = TRUE;
}

/* These flags say that a table of 256 colours follows the header. */
void
pxl_learn_gif (const PxlFile *file, PxlFileFacts *facts)
{
  const gsize flags = 10, header_bytes = 13;

  if ((byte_at (file, file->data, flags) & 0x87) == 0x87)
    read_table (file, file->data, header_bytes, 3, FALSE, facts);
}

void
pxl_learn_heif_or_jpeg_xl (const PxlFile *file, PxlFileFacts *facts)
{
  facts->is_lossy = facts->is_stretched = TRUE;
}

void
pxl_learn_jpeg (const PxlFile *file, PxlFileFacts *facts)
{
  facts->is_lossy = TRUE;
}

/* The code stream starts with its size marker, which has the depth, and then its
 * coding style marker, which names the wavelet. */
void
pxl_learn_jpeg_2000 (const PxlFile *file, PxlFileFacts *facts)
{
  const guint8 *style = FIND (file, "\xff\x52\0");
  guint bits = (byte_at (file, FIND (file, "\xff\x4f\xff\x51"), 42) & 0x7f) + 1;

  facts->is_lossy = style && byte_at (file, style, 13) == 0;
  if (bits > 1 && bits < 16)
    facts->shift = (bits <= 8 ? 8 : 16) - bits;
}

/* libvips reads it as half floats, which have 11 significant bits. 2048 may have
 * been 2049. */
void
pxl_learn_openexr (const PxlFile *file, PxlFileFacts *facts)
{
  facts->most_exact = 2047;
}

/* The chunk that is looked for has 768 bytes, and so 256 colours. */
void
pxl_learn_png (const PxlFile *file, PxlFileFacts *facts)
{
  const gsize colour_type = 25, is_indexed = 3;
  const guint8 *palette;

  if (byte_at (file, file->data, colour_type) == is_indexed &&
      (palette = FIND (file, "\0\0\3\0PLTE")))
    read_table (file, palette, 8, 3, FALSE, facts);
}

/* libvips has set libtiff's handlers of errors and warnings. A picture of one bit
 * is black and white, and not a measurement, so it stays as it is shown. */
void
pxl_learn_tiff (const PxlFile *file, PxlFileFacts *facts)
{
  TIFF *tiff = TIFFOpen (file->path, "r");
  guint16 compression = 0, photometric = PHOTOMETRIC_MINISBLACK, bits = 0, *red,
          *green, *blue;
  const gchar *description = "";

  if (!tiff)
    return;
  TIFFGetField (tiff, TIFFTAG_COMPRESSION, &compression);
  TIFFGetField (tiff, TIFFTAG_PHOTOMETRIC, &photometric);
  TIFFGetField (tiff, TIFFTAG_BITSPERSAMPLE, &bits);
  TIFFGetField (tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
  facts->is_lossy = compression == COMPRESSION_JPEG;
  facts->is_inverted = photometric == PHOTOMETRIC_MINISWHITE && bits >= 8;
  facts->is_from_imagej = g_str_has_prefix (description, "ImageJ=");
  facts->has_table = photometric == PHOTOMETRIC_PALETTE && bits == 8 &&
      TIFFGetField (tiff, TIFFTAG_COLORMAP, &red, &green, &blue);
  for (gsize i = 0; facts->has_table && i < PXL_TABLE_SIZE; i++)
    facts->table[i] =
        (guint32) (red[i] >> 8 << 16 | green[i] >> 8 << 8 | blue[i] >> 8);
  TIFFClose (tiff);
}

void
pxl_learn_webp (const PxlFile *file, PxlFileFacts *facts)
{
  facts->is_lossy = FIND (file, "VP8 ") != NULL;
}
