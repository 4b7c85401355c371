#define _GNU_SOURCE
#include "decode.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gmodule.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/error.h"
#include "core/fork.h"
#include "core/log.h"
#include "frames/formats.h"

static PxlReadImage
load_reader (GError **error)
{
  g_autofree gchar *library = NULL;
  g_autofree gchar *folder = NULL;
  g_autofree gchar *path = NULL;
  gpointer read_image = NULL;
  GModule *module;
  static PxlForkGuard guard;
  Dl_info self;

  if (!pxl_fork_guard_allows (&guard)) {
    g_set_error (error, PXL_ERROR, PXL_ERROR_DEVICE,
        "libvips does not work in a process that was forked after its parent had used it. "
        "Start workers afresh (Python's multiprocessing calls that \"spawn\"), or give a raw sample.");
    return NULL;
  }
  dladdr (load_reader, &self);
  library = realpath (self.dli_fname, NULL);
  folder = g_path_get_dirname (library ? library : self.dli_fname);
  path = g_build_filename (folder, "pixellist-vips/libpixellist-vips.so", NULL);
  module = g_module_open (path, G_MODULE_BIND_LOCAL);
  if (!module ||
      !g_module_symbol (module, PXL_READ_IMAGE_SYMBOL, &read_image)) {
    g_set_error (error, PXL_ERROR, PXL_ERROR_NOT_FOUND,
        "The module that reads images did not load (%s). Install libvips and "
        "build with -Dpictures=enabled, or give a raw sample.",
        g_module_error ());
    return NULL;
  }
  /* libvips registers GObject types, so it can never be unloaded. */
  g_module_make_resident (module);
  PXL_LOG ("reading an image with %s", path);
  return (PxlReadImage) read_image;
}

static GstSample *
wrap_in_sample (const PxlImageFile *image)
{
  GstVideoFormat format = image->sample_bytes == 2
      ? (image->n_components == 1 ? GST_VIDEO_FORMAT_GRAY16_LE
                                  : GST_VIDEO_FORMAT_RGBA64_LE)
      : image->n_components == 1 ? GST_VIDEO_FORMAT_GRAY8
      : image->n_components == 3 ? GST_VIDEO_FORMAT_RGB
                                 : GST_VIDEO_FORMAT_RGBA;
  gint strides[GST_VIDEO_MAX_PLANES] = { (
      gint) (image->width * image->n_components * image->sample_bytes) };
  gsize offsets[GST_VIDEO_MAX_PLANES] = { 0 };
  g_autoptr (GstBuffer) buffer = gst_buffer_new_wrapped_bytes (image->pixels);
  g_autoptr (GstCaps) caps = gst_caps_new_simple ("video/x-raw", "format",
      G_TYPE_STRING, gst_video_format_to_string (format), "width", G_TYPE_INT,
      image->width, "height", G_TYPE_INT, image->height, NULL);

  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE, format,
      image->width, image->height, 1, offsets, strides);
  return gst_sample_new (buffer, caps, NULL, NULL);
}

/* @bytes has one for each pixel of @image, and may be NULL. */
static GstSample *
wrap_as_grey (const PxlImageFile *image, GBytes *bytes)
{
  PxlImageFile grey = { image->width, image->height, 1, 1, .pixels = bytes };

  return bytes ? wrap_in_sample (&grey) : NULL;
}

void
pxl_decoded_clear (PxlDecoded *decoded)
{
  pxl_image_file_clear (&decoded->file);
  g_clear_pointer (&decoded->sample, gst_sample_unref);
  g_clear_pointer (&decoded->stored, gst_sample_unref);
  g_clear_pointer (&decoded->defined, gst_sample_unref);
}

/* Closes @fd. */
static gboolean
decode_descriptor (
    gint fd, guint64 max_pixels, PxlDecoded *decoded, GError **error)
{
  PxlReadImage read_image = load_reader (error);
  PxlImageFile image = { 0 };
  gboolean ok = read_image && read_image (fd, max_pixels, &image, error);

  close (fd);
  if (!ok) {
    pxl_image_file_clear (&image);
    return FALSE;
  }
  *decoded = (PxlDecoded){ image, image.pixels ? wrap_in_sample (&image) : NULL,
    wrap_as_grey (&image, image.stored), wrap_as_grey (&image, image.defined) };
  return TRUE;
}

gboolean
pxl_decode_file (const gchar *location, guint64 max_pixels, PxlDecoded *decoded,
    GError **error)
{
  /* Opening a named pipe would otherwise wait for its writer. */
  gint fd = open (location, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status;

  if (fd < 0)
    return PXL_FAIL (error, PXL_ERROR_NOT_FOUND,
        "It is missing or unreadable (%s). Give the path of an image file.",
        g_strerror (errno));
  if (fstat (fd, &status) == 0 && S_ISREG (status.st_mode) &&
      status.st_size > 0 && (guint64) status.st_size <= PXL_MAX_FRAME_BYTES)
    return decode_descriptor (fd, max_pixels, decoded, error);
  close (fd);
  return PXL_FAIL (error, PXL_ERROR_NOT_FOUND,
      "It is empty, over 2 GiB or not a file. Give the path of an image file.");
}

/* Several of libvips' loaders read only files, so the bytes become one. */
static gboolean
decode_buffer (
    GstBuffer *buffer, guint64 max_pixels, PxlDecoded *decoded, GError **error)
{
  gboolean copied = FALSE;
  GstMapInfo map;
  gint fd;

  if (gst_buffer_get_size (buffer) == 0 ||
      !gst_buffer_map (buffer, &map, GST_MAP_READ))
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "Its buffer is empty or cannot be mapped. "
        "Give one that holds an image.");
  if ((fd = memfd_create ("pixellist-picture", MFD_CLOEXEC)) >= 0)
    copied = write (fd, map.data, map.size) == (gssize) map.size;
  gst_buffer_unmap (buffer, &map);
  if (copied)
    return decode_descriptor (fd, max_pixels, decoded, error);
  if (fd >= 0)
    close (fd);
  return PXL_FAIL (error, PXL_ERROR_MEMORY,
      "Out of memory or file descriptors for a copy of it. Give it as a file.");
}

gboolean
pxl_decode_sample (
    GstSample *sample, guint64 max_pixels, PxlDecoded *decoded, GError **error)
{
  GstCaps *caps = gst_sample_get_caps (sample);
  const GstStructure *fields;

  if (!gst_sample_get_buffer (sample) || !caps || gst_caps_get_size (caps) != 1)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "It lacks a buffer or fixed caps. Give a sample that has both.");
  fields = gst_caps_get_structure (caps, 0);
  if (!gst_structure_has_name (fields, "video/x-raw") &&
      !gst_structure_has_name (fields, "video/x-bayer"))
    return decode_buffer (
        gst_sample_get_buffer (sample), max_pixels, decoded, error);
  /* A crop meta may give it another size than its caps, so that is left
   * open. */
  *decoded = (PxlDecoded){ .sample = gst_sample_ref (sample) };
  return TRUE;
}
