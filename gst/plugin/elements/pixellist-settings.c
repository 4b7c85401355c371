/* Fits the pixellist element's properties to its frames. Properties that do not
 * fit end the stream at its first frame. Later a change that does not fit is
 * refused before it reaches any frame. */
#include "pixellist.h"
#include "report.h"
#include "detect.h"

/* Fills @settings for frames of @stream. Clear it also after a failure. */
static gboolean
fit_settings (const PxlConfig *config, PxlChannel channel,
    const PxlStream *stream, PxlSettings *settings, GError **error)
{
  *settings = pxl_choose_settings (&config->options);
  settings->channel = channel;
  return pxl_pictures_fit (config->pictures, stream, settings, error);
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
    return pxl_settings_check_spot_size (&config->options.settings, error) &&
        pxl_pictures_check (config->pictures, &config->options.settings, error);
  return fit_settings (config, PXL_CHANNEL_MAX, seen, &settings, error);
}

static gboolean
check_change (GstElement *element, const PxlSnapshot *old_snapshot,
    const PxlSnapshot *wanted_snapshot, GError **error)
{
  GstPixelList *self = PXL_ELEMENT (element);
  const PxlConfig *old = (const PxlConfig *) old_snapshot;
  const PxlConfig *wanted = (const PxlConfig *) wanted_snapshot;
  PxlChannel channel = wanted->options.settings.channel;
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
  if (channel != old->options.settings.channel &&
      !has_channel (&seen, channel) &&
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
  PxlChannel channel = ((const PxlConfig *) now)->options.settings.channel;
  PxlStream seen = get_seen (PXL_ELEMENT (element));

  if (channel != ((const PxlConfig *) old)->options.settings.channel &&
      !has_channel (&seen, channel)) {
    GST_DEBUG_OBJECT (
        element, "asking upstream for a format with the new channel");
    gst_base_transform_reconfigure_sink (GST_BASE_TRANSFORM (element));
  }
}

const PxlLiveMethods pxl_element_live_methods = { sizeof (PxlConfig),
  check_change, follow_change };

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
  pxl_settings_clear (&self->settings);
}

static void
give_advice (GstPixelList *self, const PxlConfig *config)
{
  pxl_context_advise (self->session->context, &config->options, &self->settings,
      &self->seen.shape);
  pxl_reporter_advise (self->reporter, PXL_WARNING_PICTURE,
      pxl_picture_get_warning (config->pictures[PXL_ROLE_MASK]),
      &self->warned_mask);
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
  channel = choose_channel (self, config->options.settings.channel);
  g_clear_pointer (&self->settings_source, pxl_snapshot_unref);
  pxl_settings_clear (&self->settings);
  if (!fit_settings (config, channel, &self->seen, &self->settings, error))
    return FALSE;
  self->settings_source = g_steal_pointer (&snapshot);
  give_advice (self, config);
  return TRUE;
}
