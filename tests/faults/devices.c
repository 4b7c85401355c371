/* Which device the element takes, among devices that pose as others. */
#include <CL/cl.h>
#include <string.h>

#include "opencl/requirements.h"
#include "rig.h"
#include "spot-frames.h"
#include "watch.h"

static gboolean
have_two_devices (void)
{
  cl_platform_id platform;
  cl_uint n_platforms = 0, n = 0;

  clGetPlatformIDs (1, &platform, &n_platforms);
  if (n_platforms == 1)
    clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, 0, NULL, &n);
  if (n != 2)
    g_test_skip ("This needs one OpenCL platform with two devices");
  return n == 2;
}

/* Returns the stream, after a few frames that gave right lists. They are large and
 * compared with each other, so backend=auto chooses before the first. */
static Rig *
run_frames (const gchar *properties)
{
  Rig *rig = rig_new ("pixellist name=list reference=previous %s", properties);

  rig_set_gray8 (rig, 512, 400);
  rig_expect (rig, gray8_frame (512, 400, 1, 1, 2, 200), "");
  rig_expect (rig, gray8_frame (512, 400, 1, 7, 7, 255), "1,2=200 7,7=255");
  rig_assert_stat (rig, "frames", "2");
  return rig;
}

static void
auto_runs_without_an_unusable_gpu_and_opencl_says_why (const gchar *backend)
{
  const struct
  {
    Pose pose;
    const gchar *reason;
  } cases[] = {
    { { .version = "OpenCL 1.1 Mesa 22.3.6" }, "has OpenCL 1.1 Mesa" },
    { { .c_version = "OpenCL C 1.1" }, "has OpenCL C 1.1" },
    { { .embedded_extensions = "cl_khr_icd" }, "embedded profile" },
    { { .local_bytes = 16384 }, "16 KiB of local memory" },
    { { .has_no_compiler = TRUE }, "no compiler" },
    { { .cannot_be_opened = TRUE }, "clCreateContext failed" },
    { { .cannot_build = TRUE }, "did not build" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) automatic = NULL;
    g_autoptr (Rig) forced = NULL;
    Pose pose = cases[i].pose;

    pose.name = "Poser";
    pose.is_gpu = TRUE;
    if (!pose_as (pose, pose))
      return;
    automatic = run_frames ("");
    rig_assert_stat (automatic, "backend", "cpu");
    rig_assert_stat (automatic, "input-path", "in-place");
    g_assert_cmpuint (automatic->n_warnings, ==, 1);
    g_assert_true (rig_warned (automatic, "Running on the CPU"));
    g_assert_true (rig_warned (automatic, "Poser"));
    g_assert_true (rig_warned (automatic, cases[i].reason));

    forced = rig_new ("pixellist backend=opencl");
    rig_set_gray8 (forced, 8, 8);
    rig_expect_error (
        forced, gray8_frame (8, 8, 0), "Poser", cases[i].reason, NULL);
    /* A device that was asked for by name is not replaced either. */
    g_clear_pointer (&forced, rig_free);
    forced = rig_new ("pixellist device=Poser");
    rig_set_gray8 (forced, 8, 8);
    rig_expect_error (forced, gray8_frame (8, 8, 0), cases[i].reason, NULL);
    reset_layer ();
  }
}

static void
an_embedded_gpu_with_long_integers_is_used (const gchar *backend)
{
  Pose pose = { "Embedded", TRUE, .embedded_extensions = "cles_khr_int64" };
  g_autoptr (Rig) rig = NULL;

  if (!pose_as (pose, pose))
    return;
  rig = run_frames ("");
  rig_assert_stat (rig, "device", "Embedded");
  g_assert_cmpuint (rig->n_warnings, ==, 0);
  reset_layer ();
}

static void
auto_takes_the_next_gpu (const gchar *backend)
{
  const Pose old = { "Old", TRUE, .version = "OpenCL 1.0" };
  const Pose broken = { "Broken", TRUE, .cannot_build = TRUE };
  const Pose good = { .name = "Good", .is_gpu = TRUE };
  const Pose pairs[][2] = { { old, good }, { broken, good }, { old, broken } };

  for (gsize i = 0; i < G_N_ELEMENTS (pairs); i++) {
    g_autoptr (Rig) rig = NULL;

    if (!have_two_devices () || !pose_as (pairs[i][0], pairs[i][1]))
      return;
    rig = run_frames ("");
    rig_assert_stat (rig, "backend", i < 2 ? "opencl" : "cpu");
    g_assert_cmpuint (rig->n_warnings, ==, 1);
    for (guint p = 0; p < 2; p++)
      g_assert_true (rig_warned (rig, pairs[i][p].name));
    if (i < 2)
      rig_assert_stat (rig, "device", "Good");
    reset_layer ();
  }
}

static void
a_discrete_gpu_comes_first_but_keeps_its_index (const gchar *backend)
{
  const gchar *const cases[][2] = { { "", "Discrete" },
    { "backend=opencl", "Discrete" }, { "device=0", "Integrated" } };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig = NULL;

    if (!have_two_devices () ||
        !pose_as ((Pose){ "Integrated", TRUE, .memory = MEMORY_UNIFIED },
            (Pose){ "Discrete", TRUE, .memory = MEMORY_DISCRETE }))
      return;
    rig = run_frames (cases[i][0]);
    rig_assert_stat (rig, "device", cases[i][1]);
    g_assert_cmpuint (rig->n_warnings, ==, 0);
    reset_layer ();
  }
}

static void
a_stream_moves_to_the_cpu_when_its_gpu_gives_up (const gchar *backend)
{
  for (guint i = 0; i < 2; i++) {
    Layer *layer = pose_as ((Pose){ .is_gpu = TRUE }, (Pose){ 0 });
    g_autoptr (Rig) rig = NULL;

    if (!layer)
      return;
    rig = run_frames ("");
    rig_assert_stat (rig, "backend", "opencl");
    rig_set (rig, "reference=none");
    if (i == 0) {
      layer->poses[0].cannot_build = TRUE;
      rig_set (rig, "peak-radius=1");
    } else {
      layer->max_buffer_bytes = 1 << 19;
    }
    rig_set_gray8 (rig, 1024, 1024);
    rig_expect (rig, gray8_frame (1024, 1024, 1, 9, 1023, 222), "9,1023=222");
    rig_assert_stat (rig, "backend", "cpu");
    rig_assert_stat (rig, "frames", "3");
    g_assert_cmpuint (rig->n_warnings, ==, 1);
    g_assert_true (rig_warned (rig, i ? "largest buffer" : "did not build"));
    reset_layer ();
  }
}

static gboolean
is_on_gpu (Rig *rig)
{
  g_autoptr (GstStructure) stats = NULL;

  g_object_get (rig->list, "stats", &stats, NULL);
  return g_str_equal (gst_structure_get_string (stats, "backend"), "opencl");
}

/* So many points take any CPU longer than a GPU is thought to need. The one blob
 * must keep its id wherever it is found. */
static void
run_slow_frame (Rig *rig)
{
  guint lit = 100000 + rig->n_pushed % 7;
  g_autoptr (GstPixelListResult) result =
      rig_result (rig, flat_frame (512, 400, 255, lit));
  const GstPixelListBlob *blob = gst_pixel_list_result_get_blobs (result, NULL);

  g_assert_cmpuint (blob->area, ==, lit);
  g_assert_cmpuint (blob->track, ==, 1);
  g_assert_cmpuint (rig->n_pushed, <, 1000000);
}

static void
a_long_stream_starts_on_the_cpu_and_moves_to_a_gpu_that_works (
    const gchar *backend)
{
  for (guint is_broken = 0; is_broken < 2; is_broken++) {
    const Pose pose = { "Late", TRUE, .cannot_build = is_broken };
    Layer *layer = pose_as (pose, pose);
    g_autoptr (Rig) rig = NULL;
    g_autofree gchar *n_frames = NULL;

    if (!layer)
      return;
    rig = rig_new ("pixellist name=list max-points=-1 ! pixellistblobs ! "
                   "pixellisttrack min-hits=1");
    rig_set_gray8 (rig, 512, 400);
    run_slow_frame (rig);
    g_assert_cmpuint (layer->calls->len, ==, 0);
    while (!is_on_gpu (rig) && !rig_warned (rig, "did not build"))
      run_slow_frame (rig);
    g_assert_cmpint (is_on_gpu (rig), ==, !is_broken);
    /* In these it may find that the CPU was faster. */
    for (guint i = 0; i < 60; i++)
      run_slow_frame (rig);
    n_frames = g_strdup_printf ("%" G_GUINT64_FORMAT, rig->n_pushed);
    rig_assert_stat (rig, "frames", n_frames);
    g_assert_cmpuint (rig->n_warnings, ==, is_broken);
    rig_stop (rig);
    reset_layer ();
  }
}

static void
blobs_are_found_on_the_cpu_if_their_kernels_do_not_build (const gchar *backend)
{
  G_GNUC_UNUSED g_autoptr (Rig) points = run_frames ("backend=opencl");
  g_autoptr (Rig) rig = rig_new ("pixellist backend=opencl ! pixellistblobs");
  Layer *layer;

  rig_set (points, "reference=none");
  rig_expect (points, gray8_frame (512, 400, 0), "");
  if (!(layer = reset_layer ()))
    return;
  /* The first stream has built the list's kernel for both. */
  layer->poses[0].cannot_build = TRUE;
  rig_set_gray8 (rig, 8, 8);
  for (guint i = 0; i < 3; i++) {
    g_autoptr (GstPixelListResult) result =
        rig_result (rig, flat_frame (8, 8, 255, 3 + i));

    g_assert_cmpuint (
        gst_pixel_list_result_get_blobs (result, NULL)->area, ==, 3 + i);
  }
  g_assert_cmpuint (count_calls (layer, "clBuildProgram"), ==, 1);
  g_assert_cmpuint (rig->n_warnings, ==, 1);
  g_assert_true (rig_warned (rig, "blobs on the CPU"));
  reset_layer ();
}

static GBytes *
measure_fluxes (const gchar *backend)
{
  g_autoptr (Rig) rig = rig_new (
      "pixellist backend=%s detect=spots smooth=1 ! pixellistblobs fit=gaussian",
      backend);
  g_autoptr (GstPixelListResult) result = NULL;

  rig_set_caps (rig, SPOT_FRAME_CAPS);
  result = rig_result (rig, spot_frame (0, 1.3));
  g_assert_cmpuint (
      gst_pixel_list_result_get_blobs_total (result), ==, N_SPOTS);
  g_assert_cmpuint (rig->n_warnings, ==, 0);
  return gst_pixel_list_result_get_blob_column (result, "flux");
}

static void
a_device_without_doubles_leaves_the_fits_to_the_host (const gchar *backend)
{
  const Pose pose = { .has_no_doubles = TRUE };
  g_autoptr (GBytes) right = measure_fluxes ("cpu");
  g_autoptr (GBytes) found = NULL;
  Layer *layer = pose_as (pose, pose);

  if (!layer)
    return;
  found = measure_fluxes ("opencl");
  g_assert_true (g_bytes_equal (found, right));
  g_assert_cmpuint (layer->bytes_read, >,
      sizeof (gfloat) * SPOT_FRAME_WIDTH * SPOT_FRAME_HEIGHT);
  reset_layer ();
}

static void
no_kernel_has_more_local_memory_than_is_checked_for (const gchar *backend)
{
  const gchar *const lines[] = {
    "auto-threshold=otsu method=strongest max-points=1 peak-radius=1",
    "method=ordered ! pixellistblobs split=true",
    "smooth=1 background=local auto-threshold=noise",
    "background=running saturation-min=1",
    "smooth=1",
  };
  Layer *layer = reset_layer ();

  for (gsize i = 0; layer && i < G_N_ELEMENTS (lines); i++) {
    g_autoptr (Rig) rig = rig_new ("pixellist backend=opencl %s", lines[i]);

    rig_set_caps (rig, "video/x-raw,format=NV12,width=64,height=64");
    for (guint frame = 0; frame < 9; frame++)
      gst_pixel_list_result_unref (rig_result (rig, gray8_frame (64, 96, 0)));
  }
  if (!layer)
    return;
  g_test_message ("%u bytes", (guint) layer->most_local_bytes);
  g_assert_cmpuint (layer->most_local_bytes, >, 16384);
  g_assert_cmpuint (layer->most_local_bytes, <=, PXL_NEEDED_LOCAL_BYTES);
}

int
main (int argc, char **argv)
{
  g_setenv ("POCL_DEVICES", "pthread pthread", TRUE);
  rig_init (&argc, &argv);
  rig_keeps_context = FALSE;
  ADD_OPENCL (auto_runs_without_an_unusable_gpu_and_opencl_says_why);
  ADD_OPENCL (an_embedded_gpu_with_long_integers_is_used);
  ADD_OPENCL (auto_takes_the_next_gpu);
  ADD_OPENCL (a_discrete_gpu_comes_first_but_keeps_its_index);
  ADD_OPENCL (a_stream_moves_to_the_cpu_when_its_gpu_gives_up);
  ADD_OPENCL (a_long_stream_starts_on_the_cpu_and_moves_to_a_gpu_that_works);
  ADD_OPENCL (blobs_are_found_on_the_cpu_if_their_kernels_do_not_build);
  ADD_OPENCL (a_device_without_doubles_leaves_the_fits_to_the_host);
  ADD_OPENCL (no_kernel_has_more_local_memory_than_is_checked_for);
  return rig_run ();
}
