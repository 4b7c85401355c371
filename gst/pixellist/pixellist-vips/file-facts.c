#include "file-facts.h"

#include <string.h>
#include <tiffio.h>

/* The byte at @offset from @start, or 0 if there is none. */
static guint
byte_at (const PxlFile *file, const guint8 *start, gsize offset)
{
  return start && offset < (gsize) (file->data + file->size - start)
      ? start[offset]
      : 0;
}

/* How a format lays out a sequence of chunks, each with a name and a length. */
typedef struct
{
  gsize name_offset, length_offset, length_bytes;
  gboolean is_big_endian;
  /* The bytes of a chunk that its length does not count, and what the whole is
   * padded to. */
  gsize uncounted_bytes, alignment;
} ChunkLayout;

static const ChunkLayout png_chunks = { 4, 0, 4, TRUE, 12, 1 },
                         riff_chunks = { 0, 4, 4, FALSE, 8, 2 },
                         jp2_boxes = { 4, 0, 4, TRUE, 0, 1 },
                         j2k_segments = { 0, 2, 2, TRUE, 2, 1 };

static gboolean
has_name (
    const PxlFile *file, const guint8 *start, gsize offset, const gchar *name)
{
  for (gsize i = 0; name[i]; i++)
    if (byte_at (file, start, offset + i) != (guint8) name[i])
      return FALSE;
  return TRUE;
}

/* The first chunk of that @name, among those from @offset bytes after @start on.
 * NULL if there is none, or no @start. */
static const guint8 *
find_chunk (const PxlFile *file, const ChunkLayout *layout, const guint8 *start,
    guint64 offset, const gchar *name)
{
  while (start && offset < (gsize) (file->data + file->size - start)) {
    guint64 length = 0;

    if (has_name (file, start, offset + layout->name_offset, name))
      return start + offset;
    for (gsize i = 0; i < layout->length_bytes; i++)
      length = length << 8 |
          byte_at (file, start,
              offset + layout->length_offset +
                  (layout->is_big_endian ? i : layout->length_bytes - 1 - i));
    length += layout->uncounted_bytes;
    if (length == 0)
      break;
    offset += length + length % layout->alignment;
  }
  return NULL;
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

/* The code stream is the whole file, or lies in a box. Its size segment has the
 * depth, and its coding style segment names the wavelet. */
void
pxl_learn_jpeg_2000 (const PxlFile *file, PxlFileFacts *facts)
{
  const guint8 *box = find_chunk (file, &jp2_boxes, file->data, 0, "jp2c");
  const guint8 *size = find_chunk (
      file, &j2k_segments, box ? box : file->data, box ? 10 : 2, "\xff\x51");
  const guint8 *style = find_chunk (file, &j2k_segments, size, 0, "\xff\x52");
  guint bits = (byte_at (file, size, 40) & 0x7f) + 1;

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

/* Only a palette of 768 bytes, and so of 256 colours, can be a display table. */
void
pxl_learn_png (const PxlFile *file, PxlFileFacts *facts)
{
  const gsize colour_type = 25, is_indexed = 3;
  const guint8 *palette = find_chunk (file, &png_chunks, file->data, 8, "PLTE");

  if (byte_at (file, file->data, colour_type) == is_indexed &&
      byte_at (file, palette, 2) == 3)
    read_table (file, palette, 8, 3, FALSE, facts);
}

/* libvips has set libtiff's handlers of errors and warnings. A picture of one
 * bit is black and white, and not a measurement, so it stays as it is shown. */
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

/* In an animation, the first frame has the chunks of a picture. */
void
pxl_learn_webp (const PxlFile *file, PxlFileFacts *facts)
{
  const guint8 *frame = find_chunk (file, &riff_chunks, file->data, 12, "ANMF");

  facts->is_lossy = !find_chunk (
      file, &riff_chunks, frame ? frame : file->data, frame ? 24 : 12, "VP8L");
}
