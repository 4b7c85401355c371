/* A downstream element with a following kernel, which adds up the points'
 * values on the device. Neither the list nor its length comes to the host; the
 * sum does, when its property is read.
 *
 *   ... ! pixellist backend=opencl ! pixellistsum ! ... */
#include <CL/cl.h>
#include <gst/base/gstbasetransform.h>
#include <gst/pixellist/pixellist-opencl.h>
#include <gst/pixellist/pixellist.h>

/* The host does not know the length, so a fixed grid strides up to it. */
static const char *source =
    "typedef struct { ushort x, y; int value; } Point;"
    "kernel void add (global const uint *header, global const Point *points,"
    "    global uint *sum) {"
    "  uint part = 0;"
    "  for (uint i = get_global_id (0); i < header[1];"
    "      i += get_global_size (0))"
    "    part += abs (points[i].value);"
    "  atomic_add (sum, part);"
    "}";

typedef struct
{
  GstBaseTransform parent;
  /* Under the object lock. */
  cl_command_queue queue;
  cl_kernel kernel;
  cl_mem sum;
} Sum;

typedef GstBaseTransformClass SumClass;
GType sum_get_type (void);
G_DEFINE_TYPE (Sum, sum, GST_TYPE_BASE_TRANSFORM)

/* In the context that the lists live in. Each call fails if one before it
 * did. */
static gboolean
set_up (Sum *self, const GstPixelListOpenCL *list)
{
  cl_program program =
      clCreateProgramWithSource (list->context, 1, &source, NULL, NULL);

  clBuildProgram (program, 1, &list->device, "", NULL, NULL);
  self->kernel = clCreateKernel (program, "add", NULL);
  self->queue = clCreateCommandQueue (list->context, list->device, 0, NULL);
  self->sum = clCreateBuffer (
      list->context, CL_MEM_READ_WRITE, sizeof (cl_uint), NULL, NULL);
  clReleaseProgram (program);
  return self->kernel && self->queue && self->sum;
}

static gboolean
follow (Sum *self, GstPixelListResult *result, const GstPixelListOpenCL *list)
{
  static const cl_uint zero = 0;
  const size_t grid = 1024;
  cl_event done;
  gboolean ok;

  if (clSetKernelArg (self->kernel, 0, sizeof (cl_mem), &list->header) ||
      clSetKernelArg (self->kernel, 1, sizeof (cl_mem), &list->points) ||
      clSetKernelArg (self->kernel, 2, sizeof (cl_mem), &self->sum) ||
      clEnqueueFillBuffer (self->queue, self->sum, &zero, sizeof zero, 0,
          sizeof zero, 0, NULL, NULL) ||
      clEnqueueNDRangeKernel (self->queue, self->kernel, 1, NULL, &grid, NULL,
          1, &list->ready, &done))
    return FALSE;
  /* The buffer may now go: the list stays as it is until the kernel is done. */
  ok = !clFlush (self->queue) &&
      gst_pixel_list_result_add_opencl_reader (result, done, NULL);
  clReleaseEvent (done);
  return ok;
}

static GstFlowReturn
transform_ip (GstBaseTransform *base, GstBuffer *buffer)
{
  GstPixelListMeta *meta = gst_buffer_get_pixel_list_meta (buffer);
  Sum *self = (Sum *) base;
  GstPixelListOpenCL list;
  gboolean ok;

  GST_OBJECT_LOCK (self);
  ok = meta && gst_pixel_list_result_get_opencl (meta->result, &list) &&
      (self->queue || set_up (self, &list)) &&
      follow (self, meta->result, &list);
  GST_OBJECT_UNLOCK (self);
  if (!ok)
    GST_ELEMENT_ERROR (self, STREAM, FAILED,
        ("Cannot run the kernel. Is pixellist backend=opencl before this "
         "element?"),
        (NULL));
  return ok ? GST_FLOW_OK : GST_FLOW_ERROR;
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  Sum *self = (Sum *) object;
  cl_uint sum = 0;

  GST_OBJECT_LOCK (self);
  if (self->queue)
    clEnqueueReadBuffer (
        self->queue, self->sum, CL_TRUE, 0, sizeof sum, &sum, 0, NULL, NULL);
  GST_OBJECT_UNLOCK (self);
  g_value_set_uint (value, sum);
}

static gboolean
stop (GstBaseTransform *base)
{
  Sum *self = (Sum *) base;

  GST_OBJECT_LOCK (self);
  if (self->queue)
    clFinish (self->queue);
  g_clear_pointer (&self->sum, clReleaseMemObject);
  g_clear_pointer (&self->kernel, clReleaseKernel);
  g_clear_pointer (&self->queue, clReleaseCommandQueue);
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

static void
sum_class_init (SumClass *class)
{
  static GstStaticPadTemplate pads[] = {
    GST_STATIC_PAD_TEMPLATE (
        "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY),
    GST_STATIC_PAD_TEMPLATE (
        "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY),
  };

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (class),
      "Sum sample", "Filter/Analyzer/Video", "Adds up the points on the device",
      "gst-pixellist");
  for (guint i = 0; i < 2; i++)
    gst_element_class_add_static_pad_template (
        GST_ELEMENT_CLASS (class), &pads[i]);
  G_OBJECT_CLASS (class)->get_property = get_property;
  g_object_class_install_property (G_OBJECT_CLASS (class), 1,
      g_param_spec_uint ("sum", "Sum",
          "Of |value| over the last frame's stored points", 0, G_MAXUINT, 0,
          G_PARAM_READABLE));
  class->transform_ip = transform_ip;
  class->stop = stop;
}

static void
sum_init (Sum *self)
{
  gst_base_transform_set_passthrough (&self->parent, TRUE);
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  return gst_element_register (
      plugin, "pixellistsum", GST_RANK_NONE, sum_get_type ());
}

#define PACKAGE "gst-pixellist"
GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, pixellistsum,
    "Sample: a following kernel", plugin_init, "1.0", "MIT/X11", PACKAGE,
    PACKAGE)
