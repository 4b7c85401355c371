#include "array-finder.h"

#include "core/error.h"
#include "core/reference.h"
#include "cuda/driver.h"
#include "cuda/relay.h"
#include "real/points.h"

/* A copy of an array. Its width is 0 while there is none. */
typedef struct
{
  PxlArray array;
  PxlScratch memory;
  /* Only for a mask or reference: its name, and its own masked pixels or
   * NULL. */
  gchar *name;
  GBytes *mask;
} Picture;

struct PxlArrayFinder
{
  PxlFinder *finder;
  const PxlOptions *options;
  Picture mask, reference;
  /* The reference as the engine reads it, for frames of that shape. */
  GBytes *fitted;
  PxlShape fitted_for;

  /* The last image's size and type, and whether it took the path for real
   * numbers. */
  PxlArray last;
  gboolean is_real, is_first;
  PxlRealFrame real;
  Picture previous;
  /* For an image on a GPU: its copy there, or else on the host. */
  PxlCudaRelay relay;
  PxlScratch downloaded;
};

/* Takes over @options. */
static PxlArrayFinder *
new_with_options (PxlOptions *options, GError **error)
{
  PxlFinder *finder = pxl_finder_new (options, error);
  PxlArrayFinder *self;

  if (!finder)
    return NULL;
  self = g_new0 (PxlArrayFinder, 1);
  self->finder = finder;
  self->options = options;
  self->is_first = TRUE;
  return self;
}

PxlArrayFinder *
pxl_array_finder_new (const PxlGiven *given, guint n_given, GError **error)
{
  PxlOptions *options = pxl_options_from_given (given, n_given, '_', error);

  if (!options)
    return NULL;
  options->settings.holds_background = TRUE;
  return new_with_options (options, error);
}

static gboolean
copy_picture (const Picture *picture, Picture *copy)
{
  if (picture->array.width == 0)
    return TRUE;
  copy->name = g_strdup (picture->name);
  copy->mask = picture->mask ? g_bytes_ref (picture->mask) : NULL;
  return pxl_array_copy (&picture->array, &copy->array, &copy->memory, NULL);
}

PxlArrayFinder *
pxl_array_finder_new_follower (const PxlArrayFinder *leader, guint n_threads)
{
  PxlOptions *options = pxl_options_copy (leader->options);
  PxlArrayFinder *self;

  options->finds_tracks = FALSE;
  options->settings.holds_background = FALSE;
  options->settings.n_threads = n_threads;
  if ((self = new_with_options (options, NULL)) &&
      !(copy_picture (&leader->mask, &self->mask) &&
          copy_picture (&leader->reference, &self->reference)))
    g_clear_pointer (&self, pxl_array_finder_free);
  return self;
}

static void
clear_picture (Picture *picture)
{
  pxl_scratch_clear (&picture->memory);
  g_free (picture->name);
  g_clear_pointer (&picture->mask, g_bytes_unref);
  *picture = (Picture){ 0 };
}

void
pxl_array_finder_free (PxlArrayFinder *self)
{
  pxl_finder_free (self->finder);
  clear_picture (&self->mask);
  clear_picture (&self->reference);
  clear_picture (&self->previous);
  g_clear_pointer (&self->fitted, g_bytes_unref);
  pxl_real_frame_clear (&self->real);
  pxl_cuda_relay_clear (&self->relay);
  pxl_scratch_clear (&self->downloaded);
  g_free (self);
}

PxlFinder *
pxl_array_finder_get_finder (PxlArrayFinder *self)
{
  return self->finder;
}

gboolean
pxl_array_finder_set_picture (PxlArrayFinder *self, gboolean is_mask,
    const PxlArray *array, const gchar *name, GError **error)
{
  Picture *picture = is_mask ? &self->mask : &self->reference;

  clear_picture (picture);
  picture->name = g_strdup (name);
  picture->mask = pxl_array_make_mask (array);
  return pxl_array_copy (array, &picture->array, &picture->memory, error);
}

static void
forget_previous (PxlArrayFinder *self)
{
  pxl_finder_forget_previous (self->finder);
  pxl_real_frame_forget (&self->real);
  self->previous.array.width = 0;
}

void
pxl_array_finder_reset (PxlArrayFinder *self)
{
  forget_previous (self);
  pxl_finder_reset (self->finder);
  self->is_first = TRUE;
}

static gboolean
check_size (const Picture *picture, const PxlArray *image, GError **error)
{
  const PxlArray *own = &picture->array;

  return own->width == 0 ||
      (own->width == image->width && own->height == image->height) ||
      PXL_FAIL (error, PXL_ERROR_SETTINGS,
          "%s: The image is %ux%u, but the frames are %ux%u. Give one of their size.",
          picture->name, own->width, own->height, image->width, image->height);
}

static gboolean
has_fixed_reference (const PxlArrayFinder *self)
{
  return self->options->settings.reference == PXL_REFERENCE_FIXED;
}

static gboolean
check_image (const PxlArrayFinder *self, const PxlArray *image, GError **error)
{
  PxlFrame frame = pxl_array_as_frame (image);

  if (has_fixed_reference (self) && self->reference.array.width == 0)
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "reference=fixed needs an image. Set reference_location or reference_sample.");
  return pxl_settings_check (
             &self->options->settings, &frame.shape, &frame.yuv, error) &&
      check_size (&self->mask, image, error) &&
      (!has_fixed_reference (self) ||
          check_size (&self->reference, image, error));
}

/* In a sequence, an image's own mask has to be remembered with it or bridged,
 * and only the path for real numbers does that. */
static gboolean
needs_real_path (const PxlArrayFinder *self, const PxlArray *image)
{
  const PxlSettings *settings = &self->options->settings;

  return pxl_array_is_real (image) ||
      (has_fixed_reference (self) &&
          pxl_array_is_real (&self->reference.array)) ||
      (pxl_settings_have_memory (settings) &&
          !pxl_settings_have_gate (settings) &&
          (image->masked || self->is_real));
}

static gboolean
has_size_and_type (const PxlArray *image, const PxlArray *other)
{
  return image->width == other->width && image->height == other->height &&
      image->type == other->type && image->n_channels == other->n_channels;
}

static void
follow_type (PxlArrayFinder *self, const PxlArray *image)
{
  gboolean is_same = has_size_and_type (image, &self->last);
  gboolean was_real = self->is_real;

  self->is_real &= is_same;
  self->is_real = needs_real_path (self, image);
  if (!is_same || self->is_real != was_real)
    forget_previous (self);
  self->last = *image;
}

static gboolean
add_reference (PxlArrayFinder *self, const PxlShape *shape,
    PxlSettings *settings, GError **error)
{
  PxlFrame picture = pxl_array_as_frame (&self->reference.array);

  if (!self->fitted || !pxl_shape_equal (shape, &self->fitted_for)) {
    g_clear_pointer (&self->fitted, g_bytes_unref);
    self->fitted_for = *shape;
    if (!(self->fitted =
                pxl_reference_from_picture (&picture, shape, NULL, error))) {
      g_prefix_error (error, "%s: ", self->reference.name);
      return FALSE;
    }
  }
  settings->fixed_reference = g_bytes_ref (self->fitted);
  pxl_mask_narrow (&settings->mask, self->reference.mask);
  return TRUE;
}

/* The advice is about the options, and so ignores the image's own mask. */
static PxlResult *
find_in_place (PxlArrayFinder *self, const PxlArray *image, GError **error)
{
  g_auto (PxlSettings) settings = self->options->settings;
  g_autoptr (GBytes) own_mask = pxl_array_make_mask (image);
  PxlFrame frame = pxl_array_as_frame (image);

  if (image->is_on_gpu)
    frame.planes[0] = (PxlPlane){ PXL_MEMORY_DEVICE,
      .stride_bytes = image->stride_bytes, .shared = self->relay.shared };
  pxl_mask_narrow (&settings.mask, self->mask.mask);
  if ((has_fixed_reference (self) &&
          !add_reference (self, &frame.shape, &settings, error)) ||
      !pxl_finder_advise (self->finder, &settings, &frame.shape, error))
    return NULL;
  pxl_mask_narrow (&settings.mask, own_mask);
  return pxl_finder_find (self->finder, &frame, &settings, error);
}

/* The default threshold is meant for 8 bits, and floats often end at 1. */
static void
warn_of_faint_image (PxlArrayFinder *self, PxlResult *result)
{
  const PxlSettings *settings = &self->options->settings;

  if (self->is_first && !settings->auto_threshold && !settings->models_scene &&
      !pxl_options_is_given (self->options, "threshold") &&
      !(result->flags & PXL_RESULT_NO_REFERENCE) &&
      pxl_result_wait_for (result, PXL_NEED_COUNTS, NULL)->total == 0)
    pxl_reporter_warn (pxl_finder_get_reporter (self->finder),
        PXL_WARNING_FAINT_FRAME,
        "No pixel passes the default threshold of %g, which is in the image's own units. "
        "Set a threshold that suits them, or background=local with auto-threshold=noise.",
        settings->threshold);
}

static PxlResult *
find_real (PxlArrayFinder *self, const PxlArray *image, GError **error)
{
  gboolean keeps_image =
      self->options->settings.reference == PXL_REFERENCE_PREVIOUS;
  const PxlArray *reference = has_fixed_reference (self)
      ? &self->reference.array
      : &self->previous.array;
  PxlSettings advised;
  PxlResult *result;

  if (!pxl_real_frame_make (&self->real, image,
          reference->width > 0 ? reference : NULL, self->mask.mask,
          self->options, error) ||
      (keeps_image &&
          !pxl_array_copy (
              image, &self->previous.array, &self->previous.memory, error)))
    return NULL;
  advised = self->real.settings;
  advised.mask = self->mask.mask;
  if (!pxl_finder_advise (
          self->finder, &advised, &self->real.q8.shape, error) ||
      !(result = pxl_finder_find_real (self->finder, &self->real, error)))
    return NULL;
  if (pxl_array_has_floats (image))
    warn_of_faint_image (self, result);
  return result;
}

/* Copies an @image that is on a GPU to the relay. Where the engine cannot read it
 * there, @image becomes a copy on the host. */
static gboolean
fetch_from_gpu (PxlArrayFinder *self, PxlArray *image, GError **error)
{
  PxlFrame frame = pxl_array_as_frame (image);
  gsize bytes =
      pxl_shape_span_bytes (&frame.shape, image->stride_bytes, image->height);
  PxlDevice *device = self->is_real ? NULL : pxl_finder_open_gpu (self->finder);
  const guint8 *from = image->data;

  if (device && pxl_cuda_relay_prepare (&self->relay, device, from, bytes))
    return pxl_cuda_copy (
        self->relay.address, from, bytes, image->cuda_stream, error);
  if (!pxl_scratch_resize (&self->downloaded, bytes, error))
    return FALSE;
  image->data = self->downloaded.data;
  image->is_on_gpu = FALSE;
  return pxl_cuda_copy (
      self->downloaded.data, from, bytes, image->cuda_stream, error);
}

PxlResult *
pxl_array_finder_find (
    PxlArrayFinder *self, const PxlArray *given, GError **error)
{
  PxlArray image = *given;
  PxlResult *result = NULL;

  if (check_image (self, &image, error)) {
    follow_type (self, &image);
    if (!image.is_on_gpu || fetch_from_gpu (self, &image, error))
      result = self->is_real ? find_real (self, &image, error)
                             : find_in_place (self, &image, error);
  }
  if (!result)
    pxl_array_finder_reset (self);
  self->is_first = !result;
  return result;
}

PxlResult *
pxl_array_finder_find_or_accept (PxlArrayFinder *self, const PxlArray *image,
    PxlResult *draft, GError **error)
{
  if (draft && !self->is_first && has_size_and_type (image, &self->last) &&
      image->is_reversed == self->last.is_reversed &&
      image->is_big_endian == self->last.is_big_endian &&
      pxl_finder_accept (self->finder, &draft, error))
    return draft;
  g_clear_pointer (&draft, pxl_result_unref);
  return pxl_array_finder_find (self, image, error);
}

gboolean
pxl_array_finder_read_background (
    PxlArrayFinder *self, PxlBackgroundMap **map, GError **error)
{
  if (!pxl_finder_read_background (self->finder, map, error))
    return FALSE;
  if (self->is_real)
    pxl_real_background_scale (&self->real, *map);
  return TRUE;
}
