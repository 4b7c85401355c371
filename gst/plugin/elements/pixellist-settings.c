/* Fits the pixellist element's properties to its frames. Properties that do not
 * fit end the stream at its first frame. Later a change that does not fit is
 * refused before it reaches any frame. */
#include "core/error.h"
#include "pixellist.h"
#include "pictures/mask.h"
#include "report.h"
#include "settings/advice.h"

static void
clear_settings (PxlSettings *settings)
{
  g_clear_pointer (&settings->fixed_reference, g_bytes_unref);
  g_clear_pointer (&settings->mask, g_bytes_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PxlSettings, clear_settings)

static gboolean
check_reference_is_given (const PxlConfig *config, GError **error)
{
  if (config->settings.reference == PXL_REFERENCE_FIXED &&
      !config->pictures[PXL_ROLE_REFERENCE])
    return PXL_FAIL (error, PXL_ERROR_SETTINGS,
        "reference=fixed needs an image. "
        "Set reference-location or reference-sample.");
  return TRUE;
}

/* Fills @settings for frames of @stream. Clear it also after a failure. */
static gboolean
fit_settings (const PxlConfig *config, PxlChannel channel,
    const PxlStream *stream, PxlSettings *settings, GError **error)
{
  PxlPicture *mask = config->pictures[PXL_ROLE_MASK];
  PxlPicture *reference = config->pictures[PXL_ROLE_REFERENCE];
  g_autoptr (GBytes) defined = NULL;

  *settings = config->settings;
  settings->channel = channel;
  if (!pxl_settings_check (settings, &stream->shape, &stream->yuv, error) ||
      !check_reference_is_given (config, error))
    return FALSE;
  if (mask &&
      !(settings->mask = pxl_picture_fit (mask, stream, FALSE, NULL, error)))
    return FALSE;
  if (settings->reference != PXL_REFERENCE_FIXED)
    return TRUE;
  settings->fixed_reference = pxl_picture_fit (reference, stream,
      pxl_settings_convert_to_rgb (settings, &stream->yuv), &defined, error);
  pxl_mask_narrow (&settings->mask, defined);
  return settings->fixed_reference != NULL;
}

static PxlStream
get_seen (GstPixelList *self)
{
  PxlStream seen;

  GST_OBJECT_LOCK (self);
  seen = self->seen;
  GST_OBJECT_UNLOCK (self);
  return seen;
}

static gboolean
has_channel (const PxlStream *seen, PxlChannel channel)
{
  return pxl_format_has_channel (&seen->shape.format, channel);
}

/* Asking for caps that a neighbour cannot take would end the stream. */
static gboolean
neighbours_allow_channel (GstPixelList *self, PxlChannel channel)
{
  g_autoptr (GstCaps) wanted = pxl_importers_get_caps (channel);
  g_autoptr (GstCaps) taken =
      gst_pad_peer_query_caps (self->parent.srcpad, wanted);
  g_autoptr (GstCaps) offered =
      gst_pad_peer_query_caps (self->parent.sinkpad, taken);

  return !gst_caps_is_empty (offered);
}

/* All that can be checked of @config but its channel. */
static gboolean
check_config (const PxlConfig *config, const PxlStream *seen, GError **error)
{
  g_auto (PxlSettings) settings = { 0 };

  if (seen->shape.width == 0)
    return check_reference_is_given (config, error);
  return fit_settings (config, PXL_CHANNEL_MAX, seen, &settings, error);
}

static gboolean
check_change (GstElement *element, const PxlSnapshot *old_snapshot,
    const PxlSnapshot *wanted_snapshot, GError **error)
{
  GstPixelList *self = PXL_ELEMENT (element);
  const PxlConfig *old = (const PxlConfig *) old_snapshot;
  const PxlConfig *wanted = (const PxlConfig *) wanted_snapshot;
  PxlChannel channel = wanted->settings.channel;
  PxlStream seen = get_seen (self);
  g_autoptr (GError) misfit = NULL;

  /* The caller's thread decodes and fits, so that the stream does not stall. */
  for (guint role = 0; role < PXL_N_ROLES; role++) {
    PxlPicture *picture = wanted->pictures[role];
    g_autoptr (GBytes) fitted = NULL;

    if (picture && picture != old->pictures[role] &&
        (!pxl_picture_load (picture, error) ||
            (seen.shape.width > 0 &&
                !(fitted =
                        pxl_picture_fit (picture, &seen, FALSE, NULL, error)))))
      return FALSE;
  }
  if (channel != old->settings.channel && !has_channel (&seen, channel) &&
      !neighbours_allow_channel (self, channel))
    return pxl_format_check_channel (&seen.shape.format, channel, error);

  /* Before its first frame an element may still be on its way from one state
   * that does not fit to another. */
  if (check_config (wanted, &seen, &misfit) || !check_config (old, &seen, NULL))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&misfit));
  return FALSE;
}

static void
follow_change (
    GstElement *element, const PxlSnapshot *old, const PxlSnapshot *now)
{
  PxlChannel channel = ((const PxlConfig *) now)->settings.channel;
  PxlStream seen = get_seen (PXL_ELEMENT (element));

  if (channel != ((const PxlConfig *) old)->settings.channel &&
      !has_channel (&seen, channel)) {
    GST_DEBUG_OBJECT (
        element, "asking upstream for a format with the new channel");
    gst_base_transform_reconfigure_sink (GST_BASE_TRANSFORM (element));
  }
}

const PxlLiveMethods pxl_element_live_methods = { sizeof (PxlConfig),
  check_change, follow_change };

gboolean
pxl_element_load_pictures (const PxlConfig *config, GError **error)
{
  for (guint role = 0; role < PXL_N_ROLES; role++) {
    if (!config->pictures[role])
      continue;
    pxl_picture_unload (config->pictures[role]);
    if (!pxl_picture_load (config->pictures[role], error))
      return FALSE;
  }
  return TRUE;
}

/* Only the streaming thread writes @self->seen, so it reads that unlocked. */
void
pxl_element_see_stream (GstPixelList *self, const PxlStream *stream)
{
  if (stream && pxl_stream_equal (stream, &self->seen))
    return;
  GST_OBJECT_LOCK (self);
  self->seen = stream ? *stream : (PxlStream){ 0 };
  GST_OBJECT_UNLOCK (self);
  g_clear_pointer (&self->settings_source, pxl_snapshot_unref);
  clear_settings (&self->settings);
}

void
pxl_element_see_frame_mask (GstPixelList *self, GstSample *mask)
{
  if (mask == pxl_picture_get_sample (self->frame_mask))
    return;
  if (self->frame_mask)
    g_boxed_free (PXL_TYPE_PICTURE, self->frame_mask);
  self->frame_mask = pxl_picture_new (PXL_ROLE_MASK, NULL, mask);
  g_clear_pointer (&self->settings_source, pxl_snapshot_unref);
}

static gboolean
add_frame_mask (GstPixelList *self, GError **error)
{
  g_autoptr (GBytes) own = NULL;

  if (self->frame_mask &&
      !(own = pxl_picture_fit (
            self->frame_mask, &self->seen, FALSE, NULL, error)))
    return FALSE;
  pxl_mask_narrow (&self->settings.mask, own);
  return TRUE;
}

/* Each warning comes once, and again only if its cause went away in between. */
static void
give_advice (GstPixelList *self, const PxlConfig *config)
{
  gchar *warnings[PXL_N_WARNINGS] = {
    [PXL_WARNING_NOTHING] =
        pxl_advise_nothing_selected (&self->settings, &self->seen.shape),
    [PXL_WARNING_EVERYTHING] =
        pxl_advise_everything_selected (&self->settings, &self->seen.shape),
    [PXL_WARNING_NO_EFFECT] =
        pxl_advise_no_effect (&self->settings, &self->seen.shape,
            &config->parent, config->pictures[PXL_ROLE_REFERENCE] != NULL),
    [PXL_WARNING_MASK] =
        pxl_picture_get_warning (config->pictures[PXL_ROLE_MASK]),
  };

  for (guint i = 0; i < PXL_N_WARNINGS; i++) {
    if (warnings[i] && !self->warned[i])
      PXL_WARN (self, "%s", warnings[i]);
    self->warned[i] = warnings[i] != NULL;
    g_free (warnings[i]);
  }
}

/* After a change of channel, frames that upstream made before it switched its
 * format are still read with the channel before. */
static PxlChannel
choose_channel (GstPixelList *self, PxlChannel wanted)
{
  gboolean is_late =
      self->settings_source && !has_channel (&self->seen, wanted);

  if (is_late && !self->warned_old_channel)
    PXL_WARN (self,
        "Upstream has not switched to a format with the new channel yet. "
        "Until it does, frames are read with the old channel.");
  self->warned_old_channel = is_late;
  return is_late ? self->settings.channel : wanted;
}

gboolean
pxl_element_update_settings (GstPixelList *self, GError **error)
{
  g_autoptr (PxlSnapshot) snapshot = pxl_live_get_snapshot (self->live);
  const PxlConfig *config = (PxlConfig *) snapshot;
  PxlChannel channel;

  if (snapshot == self->settings_source)
    return TRUE;
  channel = choose_channel (self, config->settings.channel);
  g_clear_pointer (&self->settings_source, pxl_snapshot_unref);
  clear_settings (&self->settings);
  if (!fit_settings (config, channel, &self->seen, &self->settings, error))
    return FALSE;
  self->settings_source = g_steal_pointer (&snapshot);
  /* The advice is about the properties, and so ignores the frame's own mask. */
  give_advice (self, config);
  return add_frame_mask (self, error);
}
