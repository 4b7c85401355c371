/**
 * SECTION:element-pixellist
 *
 * Selects pixels by value and attaches their coordinates to the frame as a
 * GstPixelListMeta. The pixels pass through untouched.
 *
 * |[
 * gst-launch-1.0 videotestsrc pattern=ball ! video/x-raw,format=GRAY8 \
 *     ! pixellist threshold=200 ! pixellistenc ! fdsink
 * ]|
 */
#include "pixellist.h"

#include "elements.h"
#include "memory/recycled.h"
#include "report.h"

G_DEFINE_TYPE (GstPixelList, pxl_element, GST_TYPE_BASE_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE (
    pixellist, "pixellist", GST_RANK_NONE, pxl_element_get_type ())

#define PARENT GST_BASE_TRANSFORM_CLASS (pxl_element_parent_class)

/* A configuration with its pictures fitted to the frame. */
typedef struct
{
  PxlConfig config;
  PxlSettings settings;
} Setup;

static void
clear_setup (Setup *setup)
{
  g_clear_pointer (&setup->settings.fixed_reference, g_bytes_unref);
  g_clear_pointer (&setup->settings.mask, g_bytes_unref);
  pxl_config_clear (&setup->config);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Setup, clear_setup)

static void
get_live_config (GstPixelList *self, PxlConfig *config)
{
  GST_OBJECT_LOCK (self);
  pxl_config_copy (config, &self->live);
  GST_OBJECT_UNLOCK (self);
}

static void
set_running (GstPixelList *self, gboolean running)
{
  GST_OBJECT_LOCK (self);
  self->running = running;
  self->seen = (PxlStream){ 0 };
  self->caps_channel = self->live.settings.channel;
  GST_OBJECT_UNLOCK (self);
}

static gboolean
open_runner (GstPixelList *self)
{
  g_autoptr (PxlLedger) old_ledger = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree gchar *device = NULL;
  g_auto (PxlConfig) config = { 0 };
  PxlBackendChoice backend;
  PxlLedger *ledger;

  set_running (self, TRUE);
  get_live_config (self, &config);
  for (guint role = 0; role < PXL_N_ROLES && !error; role++)
    if (config.pictures[role])
      pxl_picture_load (config.pictures[role], &error);
  g_object_get (self, "backend", &backend, "device", &device, NULL);
  if (error ||
      !(self->runner =
              pxl_runner_new (GST_ELEMENT (self), backend, device, &error))) {
    set_running (self, FALSE);
    pxl_report_error (self, error);
    return FALSE;
  }

  ledger = pxl_ledger_new (
      GST_ELEMENT (self), pxl_runner_get_selector (self->runner));
  GST_INFO_OBJECT (
      self, "on %s", pxl_runner_get_selector (self->runner)->device_name);
  GST_OBJECT_LOCK (self);
  old_ledger = self->ledger;
  self->ledger = ledger;
  GST_OBJECT_UNLOCK (self);
  self->warned_refused = self->warned_empty = self->warned_unused = FALSE;
  self->n_frames = 0;
  return TRUE;
}

/* An allocation query can reach even a pad that is not active. It comes under
 * the stream lock, so the runner is made and freed under that too. */
static gboolean
start (GstBaseTransform *base)
{
  gboolean ok;

  GST_PAD_STREAM_LOCK (base->sinkpad);
  ok = open_runner (PXL_ELEMENT (base));
  GST_PAD_STREAM_UNLOCK (base->sinkpad);
  return ok;
}

static gboolean
stop (GstBaseTransform *base)
{
  GstPixelList *self = PXL_ELEMENT (base);

  pxl_ledger_settle (self->ledger, TRUE);
  GST_PAD_STREAM_LOCK (base->sinkpad);
  g_clear_pointer (&self->runner, pxl_runner_free);
  GST_PAD_STREAM_UNLOCK (base->sinkpad);
  pxl_config_clear (&self->used);
  set_running (self, FALSE);
  return TRUE;
}

/* Only upstream's choice is narrowed. What already flows keeps flowing after
 * the channel changes, until upstream has switched. */
static GstCaps *
transform_caps (GstBaseTransform *base, GstPadDirection direction,
    GstCaps *caps, GstCaps *filter)
{
  GstPixelList *self = PXL_ELEMENT (base);
  g_autoptr (GstCaps) possible = gst_caps_ref (caps);
  PxlChannel channel;

  GST_OBJECT_LOCK (self);
  channel = self->caps_channel;
  GST_OBJECT_UNLOCK (self);
  if (direction == GST_PAD_SRC && channel > PXL_CHANNEL_LUMA) {
    g_autoptr (GstCaps) allowed = pxl_formats_caps (channel);

    gst_caps_take (&possible,
        gst_caps_intersect_full (caps, allowed, GST_CAPS_INTERSECT_FIRST));
  }
  return filter
      ? gst_caps_intersect_full (filter, possible, GST_CAPS_INTERSECT_FIRST)
      : g_steal_pointer (&possible);
}

static void
see_stream (GstPixelList *self, const PxlStream *stream)
{
  GST_OBJECT_LOCK (self);
  self->seen = *stream;
  GST_OBJECT_UNLOCK (self);
}

static gboolean
set_caps (GstBaseTransform *base, GstCaps *caps, GstCaps *same)
{
  GstPixelList *self = PXL_ELEMENT (base);
  g_autoptr (GError) error = NULL;
  PxlStream stream;

  if (!self->runner)
    return FALSE;
  if (!pxl_stream_from_caps (&stream, caps, &error)) {
    pxl_report_error (self, error);
    return FALSE;
  }
  if (stream.info.finfo != self->stream.info.finfo ||
      !pxl_shape_equal (&stream.shape, &self->stream.shape) ||
      self->n_frames == 0) {
    pxl_selector_forget (pxl_runner_get_selector (self->runner));
    self->is_first = TRUE;
  }
  self->stream = stream;
  see_stream (self, &stream);
  return TRUE;
}

static gboolean
propose_allocation (GstBaseTransform *base, GstQuery *decided, GstQuery *query)
{
  GstPixelList *self = PXL_ELEMENT (base);
  guint index;

  if (!self->runner)
    return FALSE;
  /* Downstream need not answer. */
  PARENT->propose_allocation (base, decided, query);
  /* Crop metas are honoured, but a real crop spares uploading the margins. */
  if (gst_query_find_allocation_meta (
          query, GST_VIDEO_CROP_META_API_TYPE, &index))
    gst_query_remove_nth_allocation_meta (query, index);
  pxl_runner_propose (self->runner, GST_ELEMENT (self), query);
  return TRUE;
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstPixelList *self = PXL_ELEMENT (base);

  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP && self->runner)
    pxl_selector_forget (pxl_runner_get_selector (self->runner));
  /* So that an overflow or a failure reaches the bus before the end does. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    pxl_ledger_settle (self->ledger, TRUE);
  return PARENT->sink_event (base, event);
}

static GstClockTime
stream_time_of (GstBaseTransform *base, GstBuffer *buffer)
{
  return base->segment.format != GST_FORMAT_TIME
      ? GST_CLOCK_TIME_NONE
      : gst_segment_to_stream_time (
            &base->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer));
}

static void
before_transform (GstBaseTransform *base, GstBuffer *buffer)
{
  GstClockTime time = stream_time_of (base, buffer);

  if (GST_CLOCK_TIME_IS_VALID (time))
    gst_object_sync_values (GST_OBJECT (base), time);
}

static GstFlowReturn
prepare_output_buffer (GstBaseTransform *base, GstBuffer *in, GstBuffer **out)
{
  *out = gst_buffer_is_writable (in) ? in : pxl_recycled_shallow_copy (in);
  return *out ? GST_FLOW_OK : GST_FLOW_ERROR;
}

/* Fills in the settings from the configuration. */
static gboolean
fit_setup (Setup *setup, const PxlStream *stream, GError **error)
{
  PxlPicture *const *pictures = setup->config.pictures;
  PxlSettings *settings = &setup->settings;

  *settings = setup->config.settings;
  return (!pictures[PXL_ROLE_MASK] ||
             (settings->mask = pxl_picture_fit (
                  pictures[PXL_ROLE_MASK], stream, error))) &&
      (!pictures[PXL_ROLE_REFERENCE] ||
          settings->reference != PXL_REFERENCE_FIXED ||
          (settings->fixed_reference = pxl_picture_fit (
               pictures[PXL_ROLE_REFERENCE], stream, error))) &&
      pxl_settings_check (settings, &stream->shape.format, error);
}

/* Settings that do not fit the frames end a stream at its start. Later they are
 * refused, and those that can clash stay as they were. */
static gboolean
make_setup (
    GstPixelList *self, const PxlStream *stream, Setup *setup, GError **error)
{
  g_autoptr (GError) refusal = NULL;
  PxlSettings wanted;

  get_live_config (self, &setup->config);
  if (fit_setup (setup, stream, self->is_first ? error : &refusal)) {
    self->warned_refused = FALSE;
    return TRUE;
  }
  if (self->is_first)
    return FALSE;

  wanted = setup->config.settings;
  wanted.channel = self->used.settings.channel;
  wanted.reference = self->used.settings.reference;
  wanted.auto_threshold = self->used.settings.auto_threshold;
  clear_setup (setup);
  pxl_config_copy (&setup->config, &self->used);
  setup->config.settings = wanted;
  if (!fit_setup (setup, stream, error))
    return FALSE;
  if (!self->warned_refused)
    PXL_WARN (self, "%s Until then the old setting stays.", refusal->message);
  self->warned_refused = TRUE;
  return TRUE;
}

/* Each warning comes once, and again only if its cause went away in between. */
static void
warn_of_idle_settings (
    GstPixelList *self, const Setup *setup, const PxlShape *shape)
{
  g_autofree gchar *why_empty =
      pxl_settings_why_empty (&setup->settings, shape);
  const gchar *unused = NULL;

  if (why_empty && !self->warned_empty)
    PXL_WARN (self, "No pixel of this stream can be selected: %s.", why_empty);
  self->warned_empty = why_empty != NULL;

  if (setup->config.pictures[PXL_ROLE_REFERENCE] &&
      setup->settings.reference != PXL_REFERENCE_FIXED)
    unused = "reference-location and reference-sample need reference=fixed";
  else if (setup->settings.difference == PXL_DIFFERENCE_SIGNED &&
      setup->settings.reference == PXL_REFERENCE_NONE)
    unused = "difference=signed needs reference=previous or fixed";
  if (unused && !self->warned_unused)
    PXL_WARN (self, "A setting has no effect: %s.", unused);
  self->warned_unused = unused != NULL;
}

static gboolean
post_message (GstPixelList *self, GstBuffer *buffer, GstPixelListResult *result,
    gboolean count_only)
{
  PxlHeader header;

  if (!pxl_ledger_read_header (result, &header))
    return FALSE;
  gst_element_post_message (GST_ELEMENT (self),
      gst_message_new_element (GST_OBJECT (self),
          gst_structure_new ("pixellist", "frame", G_TYPE_UINT64,
              self->n_frames, "pts", G_TYPE_UINT64, GST_BUFFER_PTS (buffer),
              "source", G_TYPE_STRING,
              gst_pixel_list_result_get_source (result), "width", G_TYPE_UINT,
              gst_pixel_list_result_get_width (result), "height", G_TYPE_UINT,
              gst_pixel_list_result_get_height (result), "threshold",
              G_TYPE_INT, header.threshold, "total", G_TYPE_UINT, header.total,
              "stored", G_TYPE_UINT, header.stored, "overflow", G_TYPE_BOOLEAN,
              !count_only && header.total > header.stored, NULL)));
  return TRUE;
}

static GstPixelListResult *
select_pixels (GstPixelList *self, GstBuffer *buffer, GError **error)
{
  g_auto (PxlInput) input = { 0 };
  g_auto (Setup) setup = { 0 };
  g_autofree gchar *name = NULL;
  PxlStream stream = self->stream;
  const gchar *path;
  PxlJob *job;

  if (!pxl_input_locate (&input, &stream, buffer, error))
    return NULL;
  /* A crop meta can change the size without new caps. */
  stream.shape = input.frame.shape;
  see_stream (self, &stream);
  if (!make_setup (self, &stream, &setup, error))
    return NULL;
  pxl_config_copy (&self->used, &setup.config);
  self->is_first = FALSE;
  warn_of_idle_settings (self, &setup, &stream.shape);

  if (!(path = pxl_runner_resolve (self->runner, &input, error)) ||
      !(job = pxl_selector_submit (pxl_runner_get_selector (self->runner),
            &input.frame, &setup.settings, error)))
    return NULL;
  name = gst_object_get_name (GST_OBJECT (self));
  return pxl_ledger_add (self->ledger, job, g_utf8_make_valid (name, -1),
      &stream.shape, setup.settings.max_points == 0,
      input.frame.is_gap ? NULL : path);
}

static GstFlowReturn
transform_ip (GstBaseTransform *base, GstBuffer *buffer)
{
  GstPixelList *self = PXL_ELEMENT (base);
  g_autoptr (GstPixelListResult) result = NULL;
  g_autoptr (GError) error = NULL;

  /* Earlier frames. The ledger has put any failure on the bus. */
  if (!pxl_ledger_settle (self->ledger, FALSE))
    return GST_FLOW_ERROR;
  if (!(result = select_pixels (self, buffer, &error))) {
    pxl_report_error (self, error);
    return GST_FLOW_ERROR;
  }
  if (self->used.post_messages &&
      !post_message (self, buffer, result, self->used.settings.max_points == 0))
    return GST_FLOW_ERROR;
  gst_buffer_add_pixel_list_meta (buffer, result);
  self->n_frames++;
  return GST_FLOW_OK;
}

/* GObject calls this once at the end of a g_object_set(), however many
 * properties that had, so no frame sees some of them without the others. */
static void
dispatch_properties_changed (GObject *object, guint n_specs, GParamSpec **specs)
{
  pxl_element_commit (PXL_ELEMENT (object));
  G_OBJECT_CLASS (PARENT)->dispatch_properties_changed (object, n_specs, specs);
}

static void
constructed (GObject *object)
{
  G_OBJECT_CLASS (PARENT)->constructed (object);
  pxl_element_commit (PXL_ELEMENT (object));
}

static void
finalize (GObject *object)
{
  GstPixelList *self = PXL_ELEMENT (object);

  pxl_config_clear (&self->staged);
  pxl_config_clear (&self->live);
  pxl_ledger_unref (self->ledger);
  g_free (self->device);
  G_OBJECT_CLASS (PARENT)->finalize (object);
}

static void
pxl_element_class_init (GstPixelListClass *class)
{
  GstElementClass *element = GST_ELEMENT_CLASS (class);
  GstBaseTransformClass *transform = GST_BASE_TRANSFORM_CLASS (class);

  gst_element_class_set_static_metadata (element, "Pixel list",
      "Filter/Analyzer/Video",
      "Selects pixels by value, on a GPU or the CPU, and attaches their "
      "coordinates to each frame",
      PXL_AUTHOR);
  pxl_formats_add_templates (element, pxl_formats_caps (PXL_CHANNEL_MAX));

  pxl_element_install_properties (G_OBJECT_CLASS (class));
  G_OBJECT_CLASS (class)->dispatch_properties_changed =
      dispatch_properties_changed;
  G_OBJECT_CLASS (class)->constructed = constructed;
  G_OBJECT_CLASS (class)->finalize = finalize;
  transform->start = start;
  transform->stop = stop;
  transform->transform_caps = transform_caps;
  transform->set_caps = set_caps;
  transform->propose_allocation = propose_allocation;
  transform->sink_event = sink_event;
  transform->before_transform = before_transform;
  transform->prepare_output_buffer = prepare_output_buffer;
  transform->transform_ip = transform_ip;
}

static void
pxl_element_init (GstPixelList *self)
{
  self->ledger = pxl_ledger_new (NULL, NULL);
  gst_base_transform_set_gap_aware (&self->parent, TRUE);
}
