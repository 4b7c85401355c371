/* What pixellist offers to a V4L2 camera. An element with the camera's io-mode
 * property stands in for it. */
#include <gst/base/gstbasetransform.h>

#include "rig.h"

typedef struct
{
  GstBaseTransform parent;
  gint io_mode;
} Camera;

typedef GstBaseTransformClass CameraClass;

GType camera_get_type (void);
G_DEFINE_TYPE (Camera, camera, GST_TYPE_BASE_TRANSFORM)

static void
set_io_mode (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  ((Camera *) object)->io_mode = g_value_get_enum (value);
}

static void
get_io_mode (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_set_enum (value, ((Camera *) object)->io_mode);
}

static void
camera_class_init (CameraClass *class)
{
  static const GEnumValue modes[] = { { 0, "auto", "auto" }, { 1, "rw", "rw" },
    { 2, "mmap", "mmap" }, { 3, "userptr", "userptr" },
    { 4, "dmabuf", "dmabuf" }, { 0 } };
  GstElementClass *element = GST_ELEMENT_CLASS (class);
  g_autoptr (GstCaps) any = gst_caps_new_any ();

  G_OBJECT_CLASS (class)->set_property = set_io_mode;
  G_OBJECT_CLASS (class)->get_property = get_io_mode;
  g_object_class_install_property (G_OBJECT_CLASS (class), 1,
      g_param_spec_enum ("io-mode", NULL, NULL,
          g_enum_register_static ("CameraIoMode", modes), 0,
          G_PARAM_READWRITE));
  gst_element_class_set_static_metadata (
      element, "Camera", "Filter", "Poses as a V4L2 element", "gst-pixellist");
  gst_element_class_add_pad_template (element,
      gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, any));
  gst_element_class_add_pad_template (
      element, gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, any));
}

static void
camera_init (Camera *self)
{
  gst_base_transform_set_passthrough (&self->parent, TRUE);
}

static GstQuery *
ask_as_camera (const gchar *backend, const gchar *io_mode)
{
  g_autoptr (Rig) rig = rig_new (
      "camera io-mode=%s ! queue ! pixellist backend=%s", io_mode, backend);
  g_autoptr (GstCaps) caps = NULL;
  GstQuery *query;

  rig_set_gray8 (rig, 64, 64);
  rig_expect (rig, gray8_frame (64, 64, 0), "");
  g_object_get (rig->source, "caps", &caps, NULL);
  query = gst_query_new_allocation (caps, TRUE);
  g_assert_true (gst_pad_peer_query (rig->source->srcpads->data, query));
  return query;
}

/* Any pool would stop the camera from copying frames when its own buffers run
 * short. */
static void
a_camera_that_sends_its_own_buffers_gets_no_pool (const gchar *backend)
{
  const gchar *const modes[] = { "auto", "mmap", "dmabuf" };

  for (gsize i = 0; i < G_N_ELEMENTS (modes); i++) {
    g_autoptr (GstQuery) query = ask_as_camera (backend, modes[i]);

    g_assert_cmpuint (gst_query_get_n_allocation_pools (query), ==, 0);
  }
}

static void
a_camera_that_fills_our_memory_gets_a_pool_of_pages (const gchar *backend)
{
  g_autoptr (GstQuery) query = ask_as_camera (backend, "userptr");
  g_autoptr (GstBufferPool) pool = NULL;
  GstBuffer *buffer;
  GstMapInfo map;

  g_assert_cmpuint (gst_query_get_n_allocation_pools (query), ==, 1);
  gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  g_assert_true (gst_buffer_pool_set_active (pool, TRUE));
  g_assert_cmpint (
      gst_buffer_pool_acquire_buffer (pool, &buffer, NULL), ==, GST_FLOW_OK);
  g_assert_true (gst_buffer_map (buffer, &map, GST_MAP_WRITE));
  g_assert_cmpuint (GPOINTER_TO_SIZE (map.data) % 4096, ==, 0);
  g_assert_cmpuint (map.size, ==, (gsize) 64 * 64);
  gst_buffer_unmap (buffer, &map);
  gst_buffer_unref (buffer);
  g_assert_true (gst_buffer_pool_set_active (pool, FALSE));
}

int
main (int argc, char **argv)
{
  rig_init (&argc, &argv);
  gst_element_register (NULL, "camera", GST_RANK_NONE, camera_get_type ());
  ADD_BOTH (a_camera_that_sends_its_own_buffers_gets_no_pool);
  ADD_BOTH (a_camera_that_fills_our_memory_gets_a_pool_of_pages);
  return rig_run ();
}
