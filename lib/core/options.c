#include "options.h"

#include "window.h"

#define PXL_OWNER PxlOptions
#define THRESHOLD(field, default_value) \
  PXL_NUMBER (THRESHOLD, field, default_value, -G_MAXDOUBLE, G_MAXDOUBLE)
#define PICTURE(type) PXL_OPTION_##type, 0, 0, 0, 0, NULL

/* A new option is a row here, and a field for the code that heeds it. */
const PxlOption pxl_option_table[] = {
  { PXL_STEP_FINDER, "blobs", PXL_WHILE_STOPPED,
      PXL_BOOLEAN (finds_blobs, TRUE), "Join the points into blobs" },
  { PXL_STEP_FINDER, "track", PXL_WHILE_STOPPED,
      PXL_BOOLEAN (finds_tracks, FALSE),
      "Follow the blobs from frame to frame" },

  { PXL_STEP_POINTS, "detect", PXL_WHILE_PLAYING,
      PXL_CHOICES (settings.detect,
          { PXL_DETECT_PIXELS, "pixels", "What passes the threshold" },
          { PXL_DETECT_SPOTS, "spots",
              "Round things that are brighter than their surroundings, or darker with compare=below" },
          { PXL_DETECT_OBJECTS, "objects",
              "Things that move, or have moved and stopped, before a fixed camera" }),
      "What to look for. It chooses the properties that are not set, also those of the elements downstream" },
  { PXL_STEP_POINTS, "spot-size", PXL_WITH_EACH_FRAME,
      PXL_NUMBER (REAL, settings.spot_size, 0, 0, PXL_MAX_SPOT_SIZE),
      "For detect=spots: a spot's full width at half its height, or a disc's diameter, from 1.5 pixels on (0 = measure it)" },
  { PXL_STEP_POINTS, "object-size", PXL_WHILE_PLAYING,
      PXL_NUMBER (REAL, settings.object_size, 0, 0, PXL_MAX_OBJECT_SIZE),
      "For detect=objects: the side of a square as large as the smallest object, in pixels (0 = a 40th of the frame's)" },
  { PXL_STEP_POINTS, "threshold", PXL_WITH_EACH_FRAME,
      THRESHOLD (settings.threshold, 127),
      "What a pixel's value is compared with, in the format's own code "
      "values (0..255 for 8 bits, 0..1023 for 10)" },
  { PXL_STEP_POINTS, "threshold-high", PXL_WITH_EACH_FRAME,
      THRESHOLD (settings.threshold_high, 65535),
      "The upper end for compare=inside and outside" },
  { PXL_STEP_POINTS, "compare", PXL_WHILE_PLAYING,
      PXL_CHOICES (settings.compare,
          { PXL_COMPARE_ABOVE, "above", "value > threshold" },
          { PXL_COMPARE_BELOW, "below", "value < threshold" },
          { PXL_COMPARE_INSIDE, "inside",
              "threshold <= value <= threshold-high" },
          { PXL_COMPARE_OUTSIDE, "outside", "Not inside" }),
      "Which values are selected" },
  { PXL_STEP_POINTS, "channel", PXL_WHILE_PLAYING,
      PXL_CHOICES (settings.channel,
          { PXL_CHANNEL_MAX, "max", "The largest of R, G and B" },
          { PXL_CHANNEL_MIN, "min", "The smallest of R, G and B" },
          { PXL_CHANNEL_LUMA, "luma",
              "0.299 R + 0.587 G + 0.114 B, as in OpenCV" },
          { PXL_CHANNEL_RED, "red", "R" }, { PXL_CHANNEL_GREEN, "green", "G" },
          { PXL_CHANNEL_BLUE, "blue", "B" },
          { PXL_CHANNEL_ALPHA, "alpha", "A" },
          { PXL_CHANNEL_RED_EXCESS, "red-excess",
              "R - max (G, B), at least 0" },
          { PXL_CHANNEL_GREEN_EXCESS, "green-excess",
              "G - max (R, B), at least 0" },
          { PXL_CHANNEL_BLUE_EXCESS, "blue-excess",
              "B - max (R, G), at least 0" }),
      "The value of an RGB pixel, or of a YUV one under a colour gate. "
      "With max, min and luma, other grey and YUV give their sample or Y; "
      "the others accept only formats with that component" },
  { PXL_STEP_POINTS, "auto-threshold", PXL_WHILE_PLAYING,
      PXL_CHOICES (settings.auto_threshold,
          { PXL_AUTO_NONE, "none", "Use the threshold property" },
          { PXL_AUTO_OTSU, "otsu", "Otsu's method" },
          { PXL_AUTO_SIGMA, "sigma",
              "floor (mean + sigma * standard deviation)" },
          { PXL_AUTO_NOISE, "noise",
              "For each pixel, sigma * the noise there; needs a background" }),
      "Choose the threshold for each frame, from the pixels that the "
      "region and mask leave in" },
  { PXL_STEP_POINTS, "sigma", PXL_WITH_EACH_FRAME,
      PXL_NUMBER (REAL, settings.sigma, 5.0, -PXL_MAX_SIGMA, PXL_MAX_SIGMA),
      "In standard deviations. For auto-threshold=sigma, above the mean, "
      "and negative for compare=below. "
      "For auto-threshold=noise, from the background" },
  { PXL_STEP_POINTS, "auto-threshold-floor", PXL_WITH_EACH_FRAME,
      THRESHOLD (settings.auto_threshold_floor, 0),
      "An automatic threshold is never below this" },
  { PXL_STEP_POINTS, "close-radius", PXL_WITH_EACH_FRAME,
      PXL_NUMBER (UINT, settings.close_radius, 0, 0, PXL_MAX_CLOSE_RADIUS),
      "Also select the pixels in gaps up to twice this wide between selected ones" },
  { PXL_STEP_POINTS, "peak-radius", PXL_WITH_EACH_FRAME,
      PXL_NUMBER (UINT, settings.peak_radius, 0, 0, PXL_MAX_PEAK_RADIUS),
      "Keep a selected pixel only if no selected pixel within this "
      "distance in x and y is stronger, or as strong and earlier "
      "(0 = keep all)" },
  { PXL_STEP_POINTS, "smooth", PXL_WHILE_PLAYING,
      PXL_NUMBER (UINT, settings.smooth, 0, 0, PXL_MAX_SMOOTH),
      "The radius of a binomial filter: 1 is [1 2 1] and 2 is [1 4 6 4 "
      "1], in x and y (0 = none)" },
  { PXL_STEP_POINTS, "background", PXL_WHILE_PLAYING,
      PXL_CHOICES (settings.background,
          { PXL_BACKGROUND_NONE, "none", "Test the values themselves" },
          { PXL_BACKGROUND_LOCAL, "local",
              "A smooth surface through robust means of this frame's tiles" },
          { PXL_BACKGROUND_RUNNING, "running",
              "Each pixel's own recent past; the first frames select "
              "nothing" }),
      "Test each pixel's signed difference from this" },
  { PXL_STEP_POINTS, "tile-size", PXL_WITH_EACH_FRAME,
      PXL_NUMBER (
          UINT, settings.tile_size, 32, PXL_MIN_TILE_SIZE, PXL_MAX_TILE_SIZE),
      "For background=local, in pixels. Make it several times as wide as "
      "what is to be found" },
  { PXL_STEP_POINTS, "background-frames", PXL_WITH_EACH_FRAME,
      PXL_NUMBER (
          UINT, settings.background_frames, 64, 1, PXL_MAX_BACKGROUND_FRAMES),
      "For background=running: about how many frames it remembers" },
  { PXL_STEP_POINTS, "noise-floor", PXL_WITH_EACH_FRAME,
      PXL_NUMBER (REAL, settings.noise_floor, 0.5, 0, PXL_MAX_NOISE_FLOOR),
      "With a background, the least noise that a raw pixel is taken to "
      "have, in code values" },
  { PXL_STEP_POINTS, "hue-min", PXL_WITH_EACH_FRAME,
      PXL_NUMBER (REAL, settings.hue_min, 0, 0, 360),
      "A selected pixel stays only if its HSV hue is from this to "
      "hue-max, in degrees: red is 0, green 120 and blue 240. Above "
      "hue-max, the range wraps around" },
  { PXL_STEP_POINTS, "hue-max", PXL_WITH_EACH_FRAME,
      PXL_NUMBER (REAL, settings.hue_max, 360, 0, 360),
      "The other end of that range" },
  { PXL_STEP_POINTS, "saturation-min", PXL_WITH_EACH_FRAME,
      PXL_NUMBER (UINT, settings.saturation_min, 0, 0, 255),
      "A selected pixel stays only if its HSV saturation is at least this" },
  { PXL_STEP_POINTS, "reference", PXL_WHILE_PLAYING,
      PXL_CHOICES (settings.reference,
          { PXL_REFERENCE_NONE, "none", "Test the pixels themselves" },
          { PXL_REFERENCE_PREVIOUS, "previous",
              "The frame before; the first selects nothing" },
          { PXL_REFERENCE_FIXED, "fixed",
              "reference-location or reference-sample" }),
      "Test each pixel's difference from another frame" },
  { PXL_STEP_POINTS, "difference", PXL_WHILE_PLAYING,
      PXL_CHOICES (settings.difference,
          { PXL_DIFFERENCE_ABSOLUTE, "absolute",
              "The channel of each component's |frame - reference|" },
          { PXL_DIFFERENCE_SIGNED, "signed",
              "value (frame) - value (reference)" }),
      "How the reference is subtracted" },
  { PXL_STEP_POINTS, "reference-location", PXL_WHILE_PLAYING, PICTURE (FILE),
      "An image file of the frame's size, for reference=fixed. Its samples are "
      "never rescaled" },
  { PXL_STEP_POINTS, "reference-sample", PXL_WHILE_PLAYING, PICTURE (IMAGE),
      "The same as the location property, from a raw or encoded sample. "
      "The one set last is used" },
  { PXL_STEP_POINTS, "mask-location", PXL_WHILE_PLAYING, PICTURE (FILE),
      "An image file of the frame's size. Its black pixels are left out" },
  { PXL_STEP_POINTS, "mask-sample", PXL_WHILE_PLAYING, PICTURE (IMAGE),
      "The same as the location property, from a raw or encoded sample. "
      "The one set last is used" },
  { PXL_STEP_POINTS, "roi-x", PXL_WITH_EACH_FRAME,
      PXL_NUMBER (UINT, settings.roi_x, 0, 0, G_MAXINT),
      "The first column looked at. Points keep whole-frame coordinates" },
  { PXL_STEP_POINTS, "roi-y", PXL_WITH_EACH_FRAME,
      PXL_NUMBER (UINT, settings.roi_y, 0, 0, G_MAXINT),
      "The first row looked at" },
  { PXL_STEP_POINTS, "roi-width", PXL_WITH_EACH_FRAME,
      PXL_NUMBER (UINT, settings.roi_width, 0, 0, G_MAXINT),
      "The columns looked at (0 = to the edge)" },
  { PXL_STEP_POINTS, "roi-height", PXL_WITH_EACH_FRAME,
      PXL_NUMBER (UINT, settings.roi_height, 0, 0, G_MAXINT),
      "The rows looked at (0 = to the edge)" },
  { PXL_STEP_POINTS, "max-points", PXL_WITH_EACH_FRAME,
      PXL_NUMBER (INT, settings.max_points, -1, -1, PXL_MAX_POINTS),
      "The most points stored for a frame; "
      "the total is exact anyway (0 = only count, -1 = store all)" },
  { PXL_STEP_POINTS, "method", PXL_WHILE_PLAYING,
      PXL_CHOICES (settings.method,
          { PXL_METHOD_APPEND, "append", "Any order; any survive" },
          { PXL_METHOD_ORDERED, "ordered", "Row by row; the first survive" },
          { PXL_METHOD_STRONGEST, "strongest",
              "Row by row; the largest magnitudes survive (the smallest "
              "values with compare=below)" }),
      "The order of the points, and which survive an overflow" },
  { PXL_STEP_POINTS, "n-threads", PXL_WHILE_PLAYING,
      PXL_NUMBER (UINT, settings.n_threads, 0, 0, PXL_MAX_THREADS),
      "The most CPU threads for each step, also in the elements downstream "
      "(0 = one for each core, up to 12; 1 = no helper threads)" },
  { PXL_STEP_POINTS, "post-messages", PXL_WHILE_PLAYING,
      PXL_BOOLEAN (post_messages, FALSE),
      "Post an element message named pixellist with each frame's counts" },
  { PXL_STEP_POINTS, "backend", PXL_WHILE_STOPPED,
      PXL_CHOICES (backend,
          { PXL_CHOICE_AUTO, "auto",
              "The CPU at first, and an OpenCL GPU once that pays" },
          { PXL_CHOICE_OPENCL, "opencl", "Any OpenCL device, GPU first" },
          { PXL_CHOICE_CPU, "cpu", "Native vector code" }),
      "Where the work is done. All give the same answer" },
  { PXL_STEP_POINTS, "device", PXL_WHILE_STOPPED, PXL_TEXT (device),
      "An index, or part of the name, of an OpenCL device "
      "(with backend=cpu, of an instruction set). "
      "One that matches nothing lists them" },

  { PXL_STEP_BLOBS, "connectivity", PXL_WHILE_PLAYING,
      PXL_NUMBER (INT, blobs.connectivity, 8, 4, 8),
      "8 joins pixels that touch at a corner, 4 only those that share a "
      "side" },
  { PXL_STEP_BLOBS, "weight", PXL_WHILE_PLAYING,
      PXL_CHOICES (blobs.weight,
          { PXL_WEIGHT_AUTO, "auto",
              "excess for dark spots from compare=below, and with smooth "
              "or a background; else value" },
          { PXL_WEIGHT_VALUE, "value", "The magnitude of its value" },
          { PXL_WEIGHT_EXCESS, "excess", "How far it passes its threshold" }),
      "What each point counts for in a blob's centre and shape" },
  { PXL_STEP_BLOBS, "split", PXL_WHILE_PLAYING,
      PXL_BOOLEAN (blobs.split, FALSE),
      "Make one blob for each peak that stands more than split-depth "
      "above its saddle to a stronger one" },
  { PXL_STEP_BLOBS, "split-depth", PXL_WHILE_PLAYING,
      PXL_NUMBER (REAL, blobs.split_depth, 0, 0, G_MAXDOUBLE),
      "In code values (0 = the noise at the peak or, in a list without "
      "noise, a tenth of its excess)" },
  { PXL_STEP_BLOBS, "min-area", PXL_WHILE_PLAYING,
      PXL_NUMBER (UINT, blobs.min_area, 1, 0, G_MAXUINT),
      "Leave out blobs of fewer pixels" },
  { PXL_STEP_BLOBS, "max-area", PXL_WHILE_PLAYING,
      PXL_NUMBER (UINT, blobs.max_area, 0, 0, G_MAXUINT),
      "Leave out blobs of more pixels (0 = no limit)" },
  { PXL_STEP_BLOBS, "max-elongation", PXL_WHILE_PLAYING,
      PXL_NUMBER (REAL, blobs.max_elongation, 0, 0, G_MAXDOUBLE),
      "Leave out blobs whose long axis is more than this many times their "
      "short one (0 = no limit)" },
  { PXL_STEP_BLOBS, "min-fill", PXL_WHILE_PLAYING,
      PXL_NUMBER (REAL, blobs.min_fill, 0, 0, 1),
      "Leave out blobs that cover less than this share of their box" },
  { PXL_STEP_BLOBS, "max-blobs", PXL_WHILE_PLAYING,
      PXL_NUMBER (INT, blobs.max_blobs, -1, -1, PXL_MAX_BLOBS),
      "The most blobs stored for a frame, those of largest sum; "
      "the total is exact anyway (0 = only count, -1 = store all)" },
  { PXL_STEP_BLOBS, "fit", PXL_WHILE_PLAYING,
      PXL_CHOICES (measure.fit, { PXL_FIT_NONE, "none", "Give the centroid" },
          { PXL_FIT_GAUSSIAN, "gaussian",
              "Fit each blob's place, flux, width and background" },
          { PXL_FIT_CROWDED, "crowded",
              "Fit one width to all, and make several spots of a blob that fits badly" }),
      "Fit Gaussians to the frame's pixels. x and y are then the fit's" },
  { PXL_STEP_BLOBS, "aperture", PXL_WHILE_PLAYING,
      PXL_NUMBER (REAL, measure.aperture, 0, 0, PXL_MAX_APERTURE),
      "Add up the light above the background within this radius, in pixels (0 = do not)" },
  { PXL_STEP_BLOBS, "gain", PXL_WHILE_PLAYING,
      PXL_NUMBER (REAL, measure.gain, 0, 0, G_MAXDOUBLE),
      "Electrons for each code value, for the weights and errors of fit and aperture (0 = estimate it from the fits' residuals)" },
  { PXL_STEP_BLOBS, "saturation", PXL_WHILE_PLAYING,
      PXL_NUMBER (REAL, measure.saturation, 0, 0, G_MAXDOUBLE),
      "Pixels from this value on are left out of a fit, and flag their blob (0 = the format's largest)" },
  { PXL_STEP_BLOBS, "roi-meta", PXL_WHILE_PLAYING,
      PXL_BOOLEAN (roi_meta, FALSE),
      "Also attach each blob as a GstVideoRegionOfInterestMeta of type "
      "blob" },
  { PXL_STEP_BLOBS, "analytics-meta", PXL_WHILE_PLAYING,
      PXL_BOOLEAN (analytics_meta, FALSE),
      "Also attach the first 1024 blobs as GstAnalytics object detections "
      "of type blob (GStreamer 1.24 and later)" },
  { PXL_STEP_BLOBS, "source", PXL_WHILE_PLAYING, PXL_TEXT (source),
      "Work only on the list of the pixellist element with this name "
      "(unset = on all lists)" },

  { PXL_STEP_TRACKS, "max-distance", PXL_WHILE_PLAYING,
      PXL_NUMBER (REAL, link.max_distance, 0, 0, G_MAXFLOAT),
      "How far a blob may be from where a track is expected, in pixels "
      "(0 = learnt from the spots)" },
  { PXL_STEP_TRACKS, "max-missed", PXL_WHILE_PLAYING,
      PXL_NUMBER (UINT, link.max_missed, 15, 0, G_MAXINT),
      "For how many frames a track may go unseen; dropped frames count" },
  { PXL_STEP_TRACKS, "min-hits", PXL_WHILE_PLAYING,
      PXL_NUMBER (UINT, link.min_hits, 3, 1, G_MAXINT),
      "How many sightings a track needs to get an id" },
  { PXL_STEP_TRACKS, "motion", PXL_WHILE_PLAYING,
      PXL_CHOICES (link.motion,
          { PXL_MOTION_AUTO, "auto",
              "As far along its velocity as its steps have been steady" },
          { PXL_MOTION_VELOCITY, "velocity", "Where its velocity takes it" },
          { PXL_MOTION_NONE, "none",
              "Where it was last seen, as in a random walk" }),
      "Where a track is expected next" },
  { PXL_STEP_TRACKS, "post-messages", PXL_WHILE_PLAYING,
      PXL_BOOLEAN (post_messages, FALSE),
      "Post an element message when a track gets its id, and when it ends" },
  { PXL_STEP_TRACKS, "analytics-meta", PXL_WHILE_PLAYING,
      PXL_BOOLEAN (analytics_meta, FALSE),
      "Attach GstAnalytics detections with tracking metadata for the "
      "tracked blobs among the first 1024 (GStreamer 1.24 and later). "
      "Detections from pixellistblobs get their tracking metadata even "
      "without this" },
  { PXL_STEP_TRACKS, "source", PXL_WHILE_PLAYING, PXL_TEXT (source),
      "Work only on the list of the pixellist element with this name "
      "(unset = on all lists, each with its own tracks)" },

  { PXL_STEP_LINE, "axis", PXL_WHILE_PLAYING,
      PXL_CHOICES (line.axis,
          { PXL_AXIS_COLUMNS, "columns",
              "Columns, for a line from left to right" },
          { PXL_AXIS_ROWS, "rows", "Rows, for a line from top to bottom" }),
      "What gets one centre each" },
  { PXL_STEP_LINE, "select", PXL_WHILE_PLAYING,
      PXL_CHOICES (line.select,
          { PXL_SELECT_PEAK, "peak", "The one with the strongest point" },
          { PXL_SELECT_SUM, "sum", "The one with the largest sum" },
          { PXL_SELECT_FIRST, "first",
              "The topmost, or in a row the leftmost" },
          { PXL_SELECT_LAST, "last", "The lowest, or in a row the rightmost" }),
      "Which unbroken run of points is the line, where there are several" },
  { PXL_STEP_LINE, "source", PXL_WHILE_PLAYING, PXL_TEXT (source),
      "Work only on the list of the pixellist element with this name "
      "(unset = on all lists)" },
  { 0 },
};

G_STATIC_ASSERT (G_N_ELEMENTS (pxl_option_table) <= PXL_MAX_OPTIONS);

void
pxl_option_store (const PxlOption *option, gpointer field, gdouble number)
{
  if (option->type == PXL_OPTION_REAL || option->type == PXL_OPTION_THRESHOLD)
    *(gdouble *) field = number;
  else if (option->type == PXL_OPTION_UINT)
    *(guint *) field = (guint) number;
  else
    *(gint *) field = (gint) number;
}

PxlOptions *
pxl_options_new (void)
{
  PxlOptions *options = g_new0 (PxlOptions, 1);

  for (const PxlOption *option = pxl_option_table; option->name; option++)
    if (option->type <= PXL_OPTION_CHOICE)
      pxl_option_store (option, G_STRUCT_MEMBER_P (options, option->offset),
          option->choices ? option->choices->value : option->default_value);
  return options;
}

PxlOptions *
pxl_options_copy (const PxlOptions *options)
{
  PxlOptions *copy = g_memdup2 (options, sizeof *options);

  copy->device = g_strdup (options->device);
  copy->source = g_strdup (options->source);
  return copy;
}

void
pxl_options_free (PxlOptions *options)
{
  for (const PxlOption *option = pxl_option_table; option->name; option++)
    if (option->type == PXL_OPTION_TEXT)
      g_clear_pointer (
          &G_STRUCT_MEMBER (gchar *, options, option->offset), g_free);
  g_free (options);
}

gboolean
pxl_options_is_given (const PxlOptions *options, const gchar *name)
{
  for (gsize row = 0; pxl_option_table[row].name; row++)
    if (options->is_given[row] &&
        g_str_equal (pxl_option_table[row].name, name))
      return TRUE;
  return FALSE;
}

PxlLinkSettings
pxl_options_get_link_settings (const PxlOptions *options)
{
  PxlLinkSettings settings = options->link;

  settings.max_missed_is_given = pxl_options_is_given (options, "max-missed");
  return settings;
}
