#include "settings/fields.h"
#include "pixellist.h"
#include "report.h"

/* Those that are not plain fields. */
enum
{
  PROP_REFERENCE_LOCATION = 1,
  PROP_REFERENCE_SAMPLE,
  PROP_MASK_LOCATION,
  PROP_MASK_SAMPLE,
  PROP_STATS,
};

void
pxl_config_copy (PxlConfig *to, const PxlConfig *from)
{
  for (guint role = 0; role < PXL_N_ROLES; role++)
    pxl_picture_ref (from->pictures[role]);
  pxl_config_clear (to);
  *to = *from;
}

void
pxl_config_clear (PxlConfig *config)
{
  for (guint role = 0; role < PXL_N_ROLES; role++)
    g_clear_pointer (&config->pictures[role], pxl_picture_unref);
}

static PxlRole
role_of (guint id)
{
  return id <= PROP_REFERENCE_SAMPLE ? PXL_ROLE_REFERENCE : PXL_ROLE_MASK;
}

/* While playing, the caller's thread decodes, so that the stream does not stall
 * and a bad picture never reaches it. */
static void
set_picture (
    GstPixelList *self, PxlRole role, const gchar *location, GstSample *sample)
{
  g_autoptr (PxlPicture) picture = pxl_picture_new (role, location, sample);
  g_autoptr (GBytes) fitted = NULL;
  g_autoptr (GError) error = NULL;
  PxlPicture *old;
  gboolean running;
  PxlStream seen;

  GST_OBJECT_LOCK (self);
  running = self->running;
  seen = self->seen;
  GST_OBJECT_UNLOCK (self);
  if (picture && running && pxl_picture_load (picture, &error) &&
      seen.shape.width > 0)
    fitted = pxl_picture_fit (picture, &seen, &error);
  if (error) {
    PXL_WARN (self, "%s The old setting stays.", error->message);
    return;
  }

  GST_OBJECT_LOCK (self);
  old = self->staged.pictures[role];
  /* Clearing the location leaves a sample alone, and the other way round. */
  if (picture ||
      (location ? pxl_picture_get_location (old) != NULL
                : pxl_picture_get_sample (old) != NULL)) {
    self->staged.pictures[role] = picture;
    picture = old;
  }
  GST_OBJECT_UNLOCK (self);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  const gchar *location;

  if (id > PROP_STATS) {
    pxl_fields_set (object, id, value, spec);
  } else if (G_VALUE_HOLDS_STRING (value)) {
    location = g_value_get_string (value);
    set_picture (
        PXL_ELEMENT (object), role_of (id), location ? location : "", NULL);
  } else {
    set_picture (
        PXL_ELEMENT (object), role_of (id), NULL, g_value_get_boxed (value));
  }
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GstPixelList *self = PXL_ELEMENT (object);
  g_autoptr (PxlLedger) ledger = NULL;

  if (id > PROP_STATS) {
    pxl_fields_get (object, id, value, spec);
    return;
  }
  GST_OBJECT_LOCK (self);
  if (id == PROP_STATS)
    ledger = pxl_ledger_ref (self->ledger);
  else if (G_VALUE_HOLDS_STRING (value))
    g_value_set_string (
        value, pxl_picture_get_location (self->staged.pictures[role_of (id)]));
  else
    g_value_set_boxed (
        value, pxl_picture_get_sample (self->staged.pictures[role_of (id)]));
  GST_OBJECT_UNLOCK (self);
  if (ledger)
    g_value_take_boxed (value, pxl_ledger_get_stats (ledger));
}

void
pxl_element_commit (GstPixelList *self)
{
  g_autoptr (GstCaps) wanted = NULL;
  g_autoptr (GstCaps) offered = NULL;
  g_auto (PxlConfig) old = { 0 };
  PxlChannel channel;
  gboolean renegotiate;

  GST_OBJECT_LOCK (self);
  /* Kept until the lock is dropped: a sample may be the last of a pool. */
  pxl_config_copy (&old, &self->live);
  pxl_config_copy (&self->live, &self->staged);
  channel = self->live.settings.channel;
  renegotiate = self->seen.shape.width > 0 && channel != old.settings.channel &&
      !pxl_format_has_channel (&self->seen.shape.format, channel);
  if (self->seen.shape.width == 0 ||
      pxl_format_has_channel (&self->seen.shape.format, channel))
    self->caps_channel = channel;
  GST_OBJECT_UNLOCK (self);
  if (!renegotiate)
    return;

  /* Asking for caps that upstream cannot make would end the stream. */
  wanted = pxl_formats_raw_caps (channel);
  offered = gst_pad_peer_query_caps (self->parent.sinkpad, wanted);
  if (gst_caps_is_empty (offered))
    return;
  GST_OBJECT_LOCK (self);
  self->caps_channel = channel;
  GST_OBJECT_UNLOCK (self);
  gst_base_transform_reconfigure_sink (&self->parent);
}

#define SETTING(field, spec) \
  PXL_FIELD (class, GstPixelList, staged.settings.field, spec)

static void
install_selection (GObjectClass *class)
{
  SETTING (threshold,
      g_param_spec_int ("threshold", "Threshold",
          "What a pixel's value is compared with, in the format's own code "
          "values "
          "(0..255 for 8 bits, 0..1023 for 10)",
          G_MININT, G_MAXINT, 127, PXL_CONTROLLED));
  SETTING (threshold_high,
      g_param_spec_int ("threshold-high", "High threshold",
          "The upper end for compare=inside and outside", G_MININT, G_MAXINT,
          65535, PXL_CONTROLLED));
  SETTING (compare,
      g_param_spec_enum ("compare", "Compare", "Which values are selected",
          PXL_ENUM ("GstPixelListCompare",
              { PXL_COMPARE_ABOVE, "value > threshold", "above" },
              { PXL_COMPARE_BELOW, "value < threshold", "below" },
              { PXL_COMPARE_INSIDE, "threshold <= value <= threshold-high",
                  "inside" },
              { PXL_COMPARE_OUTSIDE, "Not inside", "outside" }),
          PXL_COMPARE_ABOVE, PXL_LIVE));
  SETTING (channel,
      g_param_spec_enum ("channel", "Channel",
          "The value of an RGB pixel. With max, min and luma, grey and YUV "
          "give "
          "their sample or Y; the others accept only formats with that "
          "component",
          PXL_ENUM ("GstPixelListChannel",
              { PXL_CHANNEL_MAX, "The largest of R, G and B", "max" },
              { PXL_CHANNEL_MIN, "The smallest of R, G and B", "min" },
              { PXL_CHANNEL_LUMA, "0.299 R + 0.587 G + 0.114 B, as in OpenCV",
                  "luma" },
              { PXL_CHANNEL_RED, "R", "red" },
              { PXL_CHANNEL_GREEN, "G", "green" },
              { PXL_CHANNEL_BLUE, "B", "blue" },
              { PXL_CHANNEL_ALPHA, "A", "alpha" },
              { PXL_CHANNEL_RED_EXCESS, "R - max (G, B), at least 0",
                  "red-excess" },
              { PXL_CHANNEL_GREEN_EXCESS, "G - max (R, B), at least 0",
                  "green-excess" },
              { PXL_CHANNEL_BLUE_EXCESS, "B - max (R, G), at least 0",
                  "blue-excess" }),
          PXL_CHANNEL_MAX, PXL_LIVE));
  SETTING (auto_threshold,
      g_param_spec_enum ("auto-threshold", "Automatic threshold",
          "Choose the threshold for each frame, from the pixels that the "
          "region and "
          "mask leave in",
          PXL_ENUM ("GstPixelListAutoThreshold",
              { PXL_AUTO_NONE, "Use the threshold property", "none" },
              { PXL_AUTO_OTSU, "Otsu's method", "otsu" },
              { PXL_AUTO_SIGMA, "floor (mean + sigma * standard deviation)",
                  "sigma" }),
          PXL_AUTO_NONE, PXL_LIVE));
  SETTING (sigma,
      g_param_spec_double ("sigma", "Sigma",
          "Standard deviations above the mean, for auto-threshold=sigma",
          -PXL_MAX_SIGMA, PXL_MAX_SIGMA, 5.0, PXL_CONTROLLED));
  SETTING (auto_threshold_floor,
      g_param_spec_int ("auto-threshold-floor", "Automatic threshold floor",
          "An automatic threshold is never below this", G_MININT, G_MAXINT, 0,
          PXL_CONTROLLED));
  SETTING (peak_radius,
      g_param_spec_uint ("peak-radius", "Peak radius",
          "Keep a selected pixel only if no selected pixel within this "
          "distance in x "
          "and y is stronger, or as strong and earlier (0 = keep all)",
          0, PXL_MAX_PEAK_RADIUS, 0, PXL_CONTROLLED));
}

static void
install_picture (GObjectClass *class, guint id, const gchar *location,
    const gchar *sample, const gchar *blurb)
{
  const GParamFlags flags = PXL_LIVE & ~G_PARAM_CONSTRUCT;

  g_object_class_install_property (
      class, id, g_param_spec_string (location, location, blurb, NULL, flags));
  g_object_class_install_property (class, id + 1,
      g_param_spec_boxed (sample, sample,
          "The same as the location property, from a raw or encoded sample. "
          "The "
          "one set last is used",
          GST_TYPE_SAMPLE, flags));
}

#define ROI(field, name, blurb) \
  SETTING (field,               \
      g_param_spec_uint (name, name, blurb, 0, G_MAXINT, 0, PXL_CONTROLLED))

static void
install_reference_and_region (GObjectClass *class)
{
  SETTING (reference,
      g_param_spec_enum ("reference", "Reference",
          "Test each pixel's difference from another frame",
          PXL_ENUM ("GstPixelListReference",
              { PXL_REFERENCE_NONE, "Test the pixels themselves", "none" },
              { PXL_REFERENCE_PREVIOUS,
                  "The frame before; the first selects nothing", "previous" },
              { PXL_REFERENCE_FIXED, "reference-location or reference-sample",
                  "fixed" }),
          PXL_REFERENCE_NONE, PXL_LIVE));
  SETTING (difference,
      g_param_spec_enum ("difference", "Difference",
          "How the reference is subtracted",
          PXL_ENUM ("GstPixelListDifference",
              { PXL_DIFFERENCE_ABSOLUTE,
                  "The channel of each component's |frame - reference|",
                  "absolute" },
              { PXL_DIFFERENCE_SIGNED, "value (frame) - value (reference)",
                  "signed" }),
          PXL_DIFFERENCE_ABSOLUTE, PXL_LIVE));
  install_picture (class, PROP_REFERENCE_LOCATION, "reference-location",
      "reference-sample",
      "An image file of the frame's size, for reference=fixed. Its samples are "
      "never rescaled");
  install_picture (class, PROP_MASK_LOCATION, "mask-location", "mask-sample",
      "An image file of the frame's size. Its black pixels are left out");
  ROI (roi_x, "roi-x",
      "The first column looked at. Points keep whole-frame coordinates");
  ROI (roi_y, "roi-y", "The first row looked at");
  ROI (roi_width, "roi-width", "The columns looked at (0 = to the edge)");
  ROI (roi_height, "roi-height", "The rows looked at (0 = to the edge)");
}

void
pxl_element_install_properties (GObjectClass *class)
{
  class->set_property = set_property;
  class->get_property = get_property;
  install_selection (class);
  install_reference_and_region (class);

  SETTING (max_points,
      g_param_spec_int ("max-points", "Maximum points",
          "The most points stored for a frame; the total is exact anyway (0 = "
          "only "
          "count, -1 = store all)",
          -1, PXL_MAX_POINTS, 65536, PXL_CONTROLLED));
  SETTING (method,
      g_param_spec_enum ("method", "Method",
          "The order of the points, and which survive an overflow",
          PXL_ENUM ("GstPixelListMethod",
              { PXL_METHOD_APPEND, "Any order; any survive", "append" },
              { PXL_METHOD_ORDERED, "Row by row; the first survive",
                  "ordered" },
              { PXL_METHOD_STRONGEST,
                  "Row by row; the largest magnitudes survive (the smallest "
                  "values "
                  "with compare=below)",
                  "strongest" }),
          PXL_METHOD_APPEND, PXL_LIVE));
  SETTING (n_threads,
      g_param_spec_uint ("n-threads", "Threads",
          "The most CPU threads for a large frame, to scan it or to copy it "
          "for a "
          "GPU (0 = one for each core, up to 8)",
          0, PXL_MAX_THREADS, 0, PXL_LIVE));
  PXL_FIELD (class, GstPixelList, staged.post_messages,
      g_param_spec_boolean ("post-messages", "Post messages",
          "Post an element message named pixellist with each frame's counts",
          FALSE, PXL_LIVE));
  PXL_FIELD (class, GstPixelList, backend,
      g_param_spec_enum ("backend", "Back end",
          "Where the work is done. All give the same answer",
          PXL_ENUM ("GstPixelListBackend",
              { PXL_BACKEND_AUTO, "An OpenCL GPU, else cpu", "auto" },
              { PXL_BACKEND_OPENCL, "Any OpenCL device, GPU first", "opencl" },
              { PXL_BACKEND_CPU, "Native vector code", "cpu" }),
          PXL_BACKEND_AUTO, PXL_STOPPED));
  PXL_FIELD (class, GstPixelList, device,
      g_param_spec_string ("device", "Device",
          "An index, or part of the name, of an OpenCL device (with "
          "backend=cpu, of "
          "an instruction set). One that matches nothing lists them",
          NULL, PXL_STOPPED));
  g_object_class_install_property (class, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "Since the last start: frames, overflowed-frames, largest-total, "
          "backend, "
          "device, and the last frame's input-path",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}
