#include "pixellist.h"

#include "window.h"

/* The properties that are not plain fields. Those have larger ids. */
enum
{
  PROP_REFERENCE_LOCATION = 1,
  PROP_REFERENCE_SAMPLE,
  PROP_MASK_LOCATION,
  PROP_MASK_SAMPLE,
  PROP_STATS,
};

G_STATIC_ASSERT (PROP_STATS < sizeof (PxlSnapshot));

static PxlRole
role_of (guint id)
{
  return id <= PROP_REFERENCE_SAMPLE ? PXL_ROLE_REFERENCE : PXL_ROLE_MASK;
}

static guint
picture_offset (guint id)
{
  return G_STRUCT_OFFSET (PxlConfig, pictures) +
      role_of (id) * sizeof (PxlPicture *);
}

/* A picture's location and sample are two views of one field. */
static void
get_picture (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_auto (GValue) field = G_VALUE_INIT;

  pxl_live_get_property (object, picture_offset (id),
      g_value_init (&field, PXL_TYPE_PICTURE), spec);
  if (G_VALUE_HOLDS_STRING (value))
    g_value_set_string (
        value, pxl_picture_get_location (g_value_get_boxed (&field)));
  else
    g_value_set_boxed (
        value, pxl_picture_get_sample (g_value_get_boxed (&field)));
}

static void
set_picture (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  PxlPicture *picture = G_VALUE_HOLDS_STRING (value)
      ? pxl_picture_new (role_of (id), g_value_get_string (value), NULL)
      : pxl_picture_new (role_of (id), NULL, g_value_get_boxed (value));
  g_auto (GValue) field = G_VALUE_INIT;
  g_auto (GValue) old = G_VALUE_INIT;

  g_value_take_boxed (g_value_init (&field, PXL_TYPE_PICTURE), picture);
  get_picture (object, id, g_value_init (&old, spec->value_type), spec);
  /* Clearing the location leaves a sample alone, and the other way round. */
  if (picture || g_value_peek_pointer (&old))
    pxl_live_set_property (object, picture_offset (id), &field, spec);
}

static GstStructure *
get_stats (GstPixelList *self)
{
  g_autoptr (PxlResultTracker) tracker = NULL;

  GST_OBJECT_LOCK (self);
  tracker = pxl_result_tracker_ref (self->tracker);
  GST_OBJECT_UNLOCK (self);
  pxl_result_tracker_collect_all (tracker);
  return pxl_stats_to_structure (pxl_result_tracker_get_stats (tracker));
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  if (id > PROP_STATS)
    pxl_live_set_property (object, id, value, spec);
  else
    set_picture (object, id, value, spec);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  if (id > PROP_STATS)
    pxl_live_get_property (object, id, value, spec);
  else if (id == PROP_STATS)
    g_value_take_boxed (value, get_stats (PXL_ELEMENT (object)));
  else
    get_picture (object, id, value, spec);
}

#define SETTING(field, spec) PXL_FIELD (class, PxlConfig, settings.field, spec)

static void
install_selection (GObjectClass *class)
{
  SETTING (threshold,
      g_param_spec_int ("threshold", "Threshold",
          "What a pixel's value is compared with, in the format's own code "
          "values (0..255 for 8 bits, 0..1023 for 10)",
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
          "The value of an RGB pixel, or of a YUV one under a colour gate. "
          "With max, min and luma, other grey and YUV give their sample or Y; "
          "the others accept only formats with that component",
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
          "region and mask leave in",
          PXL_ENUM ("GstPixelListAutoThreshold",
              { PXL_AUTO_NONE, "Use the threshold property", "none" },
              { PXL_AUTO_OTSU, "Otsu's method", "otsu" },
              { PXL_AUTO_SIGMA, "floor (mean + sigma * standard deviation)",
                  "sigma" },
              { PXL_AUTO_NOISE,
                  "For each pixel, sigma * the noise there; needs a background",
                  "noise" }),
          PXL_AUTO_NONE, PXL_LIVE));
  SETTING (sigma,
      g_param_spec_double ("sigma", "Sigma",
          "In standard deviations. For auto-threshold=sigma, above the mean, "
          "and negative for compare=below. "
          "For auto-threshold=noise, from the background",
          -PXL_MAX_SIGMA, PXL_MAX_SIGMA, 5.0, PXL_CONTROLLED));
  SETTING (auto_threshold_floor,
      g_param_spec_int ("auto-threshold-floor", "Automatic threshold floor",
          "An automatic threshold is never below this", G_MININT, G_MAXINT, 0,
          PXL_CONTROLLED));
  SETTING (peak_radius,
      g_param_spec_uint ("peak-radius", "Peak radius",
          "Keep a selected pixel only if no selected pixel within this "
          "distance in x and y is stronger, or as strong and earlier "
          "(0 = keep all)",
          0, PXL_MAX_PEAK_RADIUS, 0, PXL_CONTROLLED));
}

static void
install_smoothing_and_background (GObjectClass *class)
{
  SETTING (smooth,
      g_param_spec_uint ("smooth", "Smooth",
          "The radius of a binomial filter: 1 is [1 2 1] and 2 is [1 4 6 4 "
          "1], in x and y (0 = none)",
          0, PXL_MAX_SMOOTH, 0, PXL_LIVE));
  SETTING (background,
      g_param_spec_enum ("background", "Background",
          "Test each pixel's signed difference from this",
          PXL_ENUM ("GstPixelListBackground",
              { PXL_BACKGROUND_NONE, "Test the values themselves", "none" },
              { PXL_BACKGROUND_LOCAL,
                  "A smooth surface through robust means of this frame's tiles",
                  "local" },
              { PXL_BACKGROUND_RUNNING,
                  "Each pixel's own recent past; the first frames select "
                  "nothing",
                  "running" }),
          PXL_BACKGROUND_NONE, PXL_LIVE));
  SETTING (tile_size,
      g_param_spec_uint ("tile-size", "Tile size",
          "For background=local, in pixels. Make it several times as wide as "
          "what is to be found",
          PXL_MIN_TILE_SIZE, PXL_MAX_TILE_SIZE, 32, PXL_CONTROLLED));
  SETTING (background_frames,
      g_param_spec_uint ("background-frames", "Background frames",
          "For background=running: about how many frames it remembers", 1,
          PXL_MAX_BACKGROUND_FRAMES, 64, PXL_CONTROLLED));
  SETTING (noise_floor,
      g_param_spec_double ("noise-floor", "Noise floor",
          "With a background, the least noise that a raw pixel is taken to "
          "have, in code values",
          0, PXL_MAX_NOISE_FLOOR, 0.5, PXL_CONTROLLED));
}

static void
install_colour_gate (GObjectClass *class)
{
  SETTING (hue_min,
      g_param_spec_double ("hue-min", "Minimum hue",
          "A selected pixel stays only if its HSV hue is from this to "
          "hue-max, in degrees: red is 0, green 120 and blue 240. Above "
          "hue-max, the range wraps around",
          0, 360, 0, PXL_CONTROLLED));
  SETTING (hue_max,
      g_param_spec_double ("hue-max", "Maximum hue",
          "The other end of that range", 0, 360, 360, PXL_CONTROLLED));
  SETTING (saturation_min,
      g_param_spec_uint ("saturation-min", "Minimum saturation",
          "A selected pixel stays only if its HSV saturation is at least this",
          0, 255, 0, PXL_CONTROLLED));
}

static void
install_picture (GObjectClass *class, guint id, const gchar *location,
    const gchar *sample, const gchar *blurb)
{

  g_object_class_install_property (class, id,
      g_param_spec_string (location, location, blurb, NULL, PXL_LIVE));
  g_object_class_install_property (class, id + 1,
      g_param_spec_boxed (sample, sample,
          "The same as the location property, from a raw or encoded sample. "
          "The one set last is used",
          GST_TYPE_SAMPLE, PXL_LIVE));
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
  pxl_live_class_init (class);
  class->set_property = set_property;
  class->get_property = get_property;
  install_selection (class);
  install_reference_and_region (class);
  install_smoothing_and_background (class);
  install_colour_gate (class);

  SETTING (max_points,
      g_param_spec_int ("max-points", "Maximum points",
          "The most points stored for a frame; "
          "the total is exact anyway (0 = only count, -1 = store all)",
          -1, PXL_MAX_POINTS, -1, PXL_CONTROLLED));
  SETTING (method,
      g_param_spec_enum ("method", "Method",
          "The order of the points, and which survive an overflow",
          PXL_ENUM ("GstPixelListMethod",
              { PXL_METHOD_APPEND, "Any order; any survive", "append" },
              { PXL_METHOD_ORDERED, "Row by row; the first survive",
                  "ordered" },
              { PXL_METHOD_STRONGEST,
                  "Row by row; the largest magnitudes survive (the smallest "
                  "values with compare=below)",
                  "strongest" }),
          PXL_METHOD_APPEND, PXL_LIVE));
  SETTING (n_threads,
      g_param_spec_uint ("n-threads", "Threads",
          "The most CPU threads for a large frame, to scan it or to copy it "
          "for a GPU (0 = one for each core, up to 8)",
          0, PXL_MAX_THREADS, 0, PXL_LIVE));
  PXL_FIELD (class, PxlConfig, post_messages,
      g_param_spec_boolean ("post-messages", "Post messages",
          "Post an element message named pixellist with each frame's counts",
          FALSE, PXL_LIVE));
  PXL_FIELD (class, PxlConfig, backend,
      g_param_spec_enum ("backend", "Back end",
          "Where the work is done. All give the same answer",
          PXL_ENUM ("GstPixelListBackend",
              { PXL_CHOICE_AUTO, "An OpenCL GPU, else cpu", "auto" },
              { PXL_CHOICE_OPENCL, "Any OpenCL device, GPU first", "opencl" },
              { PXL_CHOICE_CPU, "Native vector code", "cpu" }),
          PXL_CHOICE_AUTO, PXL_STOPPED));
  PXL_FIELD (class, PxlConfig, device,
      g_param_spec_string ("device", "Device",
          "An index, or part of the name, of an OpenCL device "
          "(with backend=cpu, of an instruction set). "
          "One that matches nothing lists them",
          NULL, PXL_STOPPED));
  g_object_class_install_property (class, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "Since the last start: frames, overflowed-frames, largest-total, "
          "backend, device, and the last frame's input-path",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}
