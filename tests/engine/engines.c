#include "engines.h"

#include "cpu/cpu.h"

#ifdef HAVE_OPENCL
#include "opencl/discover.h"
#include "opencl/opencl.h"

PxlDevice *
get_device (void)
{
  static PxlDevice *device;
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) ids = pxl_discover (NULL, FALSE, &error);

  if (g_error_matches (error, PXL_ERROR, PXL_ERROR_NOT_FOUND)) {
    g_test_skip (error->message);
    return NULL;
  }
  if (ids && !device &&
      (device = pxl_device_open (ids->pdata[0], NULL, &error)))
    g_test_message ("OpenCL device: %s", device->name);
  g_assert_no_error (error);
  return device;
}
#endif

PxlEngine *
open_engine (const gchar *set, guint group_size)
{
  g_autoptr (GError) error = NULL;
  PxlEngine *engine = NULL;

  if (set)
    engine = pxl_cpu_engine_new (set, &error);
#ifdef HAVE_OPENCL
  else if (get_device ())
    engine = pxl_opencl_engine_new (get_device (), group_size, &error);
#endif
  g_assert_no_error (error);
  return engine;
}

gint
index_of (const gchar *const *names, const gchar *name)
{
  gint index = 0;

  while (!g_str_equal (names[index], name))
    index++;
  return index;
}

PxlSettings
settings_for (const Choices *choices)
{
  return (PxlSettings){
    .threshold = choices->threshold,
    .threshold_high = choices->threshold_high,
    .compare = index_of (compares, choices->compare),
    .channel = index_of (channels, choices->channel),
    .max_points = choices->max_points,
    .method = index_of (methods, choices->method),
    .reference = index_of (references, choices->reference),
    .difference = index_of (differences, choices->difference),
    .roi_x = choices->roi_x,
    .roi_y = choices->roi_y,
    .roi_width = choices->roi_width,
    .roi_height = choices->roi_height,
    .auto_threshold = index_of (automatics, choices->automatic),
    .sigma = choices->sigma,
    .auto_threshold_floor = choices->floor,
    .object_size = choices->object_size,
    .models_scene = choices->object_size > 0,
    .models_colour =
        choices->object_size > 0 && g_str_equal (choices->channel, "max"),
    .close_radius = choices->close_radius,
    .peak_radius = choices->peak_radius,
    .smooth = choices->smooth,
    .background = index_of (backgrounds, choices->background),
    .tile_size = choices->tile_size,
    .background_frames = choices->background_frames,
    .noise_floor = choices->noise_floor,
    .hue_min = choices->hue_min,
    .hue_max = choices->hue_max,
    .saturation_min = choices->saturation_min,
  };
}

void
add_test (const gchar *prefix, const gchar *name, gconstpointer data,
    GTestDataFunc test)
{
  g_autofree gchar *path = g_strjoin ("/", prefix, name, NULL);

  g_test_add_data_func (path, data, test);
}

void
add_for_engines (void (*add_suite) (const gchar *prefix, const gchar *set))
{
  g_autofree const gchar **sets = pxl_cpu_list ();

  for (guint i = 0; sets[i]; i++) {
    g_autofree gchar *prefix = g_strconcat ("/cpu/", sets[i], NULL);

    add_suite (prefix, sets[i]);
  }
#ifdef HAVE_OPENCL
  add_suite ("/opencl", NULL);
#endif
}
