/* Commits the fault that its argument names, to show that a checker sees it. */
#include <CL/cl.h>

#include "rig.h"

static volatile gint shared;

static gpointer
write_shared (gpointer unused)
{
  for (gint i = 0; i < 100; i++) {
    shared = i;
    g_usleep (100);
  }
  return NULL;
}

static void
race_in_a_kernel (void)
{
  const char *source =
      "kernel void k (global uint *a) { a[0] = get_global_id (0); }";
  const size_t items = 64;
  cl_platform_id platform;
  cl_command_queue queue;
  cl_device_id device;
  cl_context context;
  cl_program program;
  cl_kernel kernel;
  cl_mem word;

  clGetPlatformIDs (1, &platform, NULL);
  clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  context = clCreateContext (NULL, 1, &device, NULL, NULL, NULL);
  program = clCreateProgramWithSource (context, 1, &source, NULL, NULL);
  word = clCreateBuffer (context, CL_MEM_READ_WRITE, 4, NULL, NULL);
  queue = clCreateCommandQueue (context, device, 0, NULL);
  clBuildProgram (program, 0, NULL, "", NULL, NULL);
  kernel = clCreateKernel (program, "k", NULL);
  clSetKernelArg (kernel, 0, sizeof (cl_mem), &word);
  clEnqueueNDRangeKernel (queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
  clFinish (queue);
}

int
main (int argc, char **argv)
{
  g_autofree gint *one = g_new0 (gint, 1);
  const gchar *fault = argc > 1 ? argv[1] : "";

  rig_init (&argc, &argv);
  shared = G_MAXINT;
  if (g_str_equal (fault, "overrun")) {
    shared = one[argc - 1];
  } else if (g_str_equal (fault, "overflow")) {
    shared += argc;
  } else if (g_str_equal (fault, "leak")) {
    shared = gst_buffer_new () != NULL;
  } else if (g_str_equal (fault, "kernel-race")) {
    race_in_a_kernel ();
  } else if (g_str_equal (fault, "race")) {
    GThread *thread = g_thread_new ("writer", write_shared, NULL);

    write_shared (NULL);
    g_thread_join (thread);
  }
  gst_deinit ();
  return 0;
}
