/* Frames in GL textures. Mapping one downloads it, which a later importer does.
 * The buffer goes on with its textures. */
#include "importer.h"

#include <gst/gl/gl.h>
#include <gst/gl/gstglfuncs.h>

#include "core/error.h"

/* An external texture cannot be read back. */
static void
gl_adapt_caps (GstCaps *caps)
{
  g_auto (GValue) targets = G_VALUE_INIT;

  gst_value_deserialize (g_value_init (&targets, GST_TYPE_LIST),
      "{" GST_GL_TEXTURE_TARGET_2D_STR "," GST_GL_TEXTURE_TARGET_RECTANGLE_STR
      "}");
  gst_caps_set_value (caps, "texture-target", &targets);
}

/* Upstream makes its own textures, so it is offered no memory. */
static gboolean
gl_propose (PxlImportContext *context, GstQuery *query)
{
  return TRUE;
}

/* OpenGL ES promises to read any texture back only as RGBA. GStreamer asks for
 * the texture's own format, and so cannot map RGB there. */
static gboolean
cannot_be_mapped (GstMemory *memory)
{
  const GstGLMemory *texture = GST_GL_MEMORY_CAST (memory);

  return gst_is_gl_memory (memory) &&
      gst_gl_context_get_gl_api (texture->mem.context) & GST_GL_API_GLES2 &&
      (texture->tex_format == GST_GL_RGB ||
          texture->tex_format == GST_GL_RGB8) &&
      GST_MEMORY_FLAG_IS_SET (
          memory, GST_GL_BASE_MEMORY_TRANSFER_NEED_DOWNLOAD);
}

typedef struct
{
  GstGLMemory *texture;
  guint8 *rgba;
  gboolean is_read;
} Download;

static void
read_as_rgba (GstGLContext *context, gpointer data)
{
  const GstGLFuncs *gl = context->gl_vtable;
  Download *download = data;
  GstGLMemory *texture = download->texture;
  GLuint framebuffer;

  gl->GenFramebuffers (1, &framebuffer);
  gl->BindFramebuffer (GL_FRAMEBUFFER, framebuffer);
  gl->FramebufferTexture2D (GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
      gst_gl_texture_target_to_gl (texture->tex_target), texture->tex_id, 0);
  download->is_read =
      gst_gl_context_check_framebuffer_status (context, GL_FRAMEBUFFER);
  if (download->is_read) {
    /* GStreamer leaves these as its last download needed them. */
    gl->PixelStorei (GL_PACK_ALIGNMENT, 4);
    if (gst_gl_context_check_gl_version (context, GST_GL_API_GLES2, 3, 0))
      gl->PixelStorei (GL_PACK_ROW_LENGTH, 0);
    gl->ReadPixels (0, 0, gst_gl_memory_get_texture_width (texture),
        gst_gl_memory_get_texture_height (texture), GL_RGBA, GL_UNSIGNED_BYTE,
        download->rgba);
  }
  gl->BindFramebuffer (GL_FRAMEBUFFER, 0);
  gl->DeleteFramebuffers (1, &framebuffer);
}

/* Gives @input the bytes that mapping its RGB @texture should have given. */
static gboolean
download_rgb (PxlInput *input, GstGLMemory *texture, GError **error)
{
  gsize width = (gsize) gst_gl_memory_get_texture_width (texture);
  gsize height = (gsize) gst_gl_memory_get_texture_height (texture);
  gsize stride = (gsize) GST_VIDEO_INFO_PLANE_STRIDE (&texture->info, 0);
  gsize size = MAX (gst_buffer_get_size (input->buffer), stride * height);
  g_autofree guint8 *rgba = g_try_malloc_n (width * height, 4);
  g_autofree guint8 *rgb = g_try_malloc0 (size);
  Download download = { texture, rgba, FALSE };

  if (rgba && rgb)
    gst_gl_context_thread_add (texture->mem.context, read_as_rgba, &download);
  if (!download.is_read)
    return PXL_FAIL (error, PXL_ERROR_FRAME,
        "The RGB texture cannot be read back. Put glcolorconvert and caps with format=RGBA before this element.");
  for (gsize y = 0; y < height; y++)
    for (gsize x = 0; x < width; x++)
      memcpy (rgb + y * stride + 3 * x, rgba + 4 * (y * width + x), 3);
  pxl_input_use_copy (
      input, gst_buffer_new_wrapped (g_steal_pointer (&rgb), size));
  return TRUE;
}

static gboolean
gl_import (PxlImportContext *context, PxlInput *input, const gchar **path,
    GError **error)
{
  GstMemory *memory = gst_buffer_peek_memory (input->buffer, 0);
  GstGLSyncMeta *sync;

  /* The download is in the memory's context, and another may have drawn. */
  if (gst_is_gl_base_memory (memory) &&
      (sync = gst_buffer_get_gl_sync_meta (input->buffer)))
    gst_gl_sync_meta_wait (sync, GST_GL_BASE_MEMORY_CAST (memory)->context);
  return !cannot_be_mapped (memory) ||
      download_rgb (input, GST_GL_MEMORY_CAST (memory), error);
}

const PxlImporter pxl_gl_importer = {
  .caps_feature = GST_CAPS_FEATURE_MEMORY_GL_MEMORY,
  .adapt_caps = gl_adapt_caps,
  .propose = gl_propose,
  .import = gl_import,
};
