#include "selector.h"

#include "cpu/cpu.h"
#include "objects/choices.h"
#include "opencl/opencl.h"
#include "spots/choices.h"
#include "spots/size.h"
#include "stages/hold/opencl.h"

/* For a background that the user has not asked for. It suits spots of up to
 * about this size. */
#define USUAL_TILE_SIZE 64

/* An engine remembers earlier frames, so each job has its own. All but the
 * first are made when they are first needed. */
typedef enum
{
  /* With alternate interlacing, each field is compared with earlier ones of its
   * own parity, which show the same lines of the scene. */
  FOR_TOP_FIELDS,
  FOR_BOTTOM_FIELDS,
  /* These find a local background and its noise, where the settings have
   * none. */
  FOR_TOP_BACKGROUNDS,
  FOR_BOTTOM_BACKGROUNDS,
  /* These only read the values, for measuring the size. */
  FOR_VALUES_ON_HOST,
  FOR_VALUES_ON_DEVICE,
  N_ENGINES,
} Job;

struct PxlSelector
{
  PxlDevice *device;
  const gchar *wanted;
  PxlSizer *sizer;
  PxlEngine *engines[N_ENGINES];
  /* The one that the size of the spots asks for. */
  PxlFilter filter;
};

static PxlEngine *
get_engine (PxlSelector *self, Job job, GError **error)
{
  if (!self->engines[job])
    self->engines[job] = self->device && job != FOR_VALUES_ON_HOST
        ? pxl_opencl_engine_new (self->device, 0, error)
        : pxl_cpu_engine_new (self->device ? NULL : self->wanted, error);
  return self->engines[job];
}

PxlSelector *
pxl_selector_new (
    PxlDevice *device, const gchar *wanted, PxlSizer *sizer, GError **error)
{
  PxlSelector *self = g_new0 (PxlSelector, 1);

  self->device = device;
  self->wanted = wanted;
  self->sizer = sizer;
  if (!get_engine (self, FOR_TOP_FIELDS, error))
    g_clear_pointer (&self, pxl_selector_free);
  return self;
}

void
pxl_selector_free (PxlSelector *self)
{
  for (Job job = 0; job < N_ENGINES; job++)
    g_clear_pointer (&self->engines[job], pxl_engine_free);
  g_free (self);
}

PxlEngine *
pxl_selector_get_engine (const PxlSelector *self)
{
  return self->engines[FOR_TOP_FIELDS];
}

void
pxl_selection_clear (PxlSelection *selection)
{
  g_clear_pointer (&selection->job, pxl_job_free);
  g_clear_pointer (&selection->background, g_free);
  g_clear_pointer (&selection->held, pxl_held_frame_unref);
}

/* The same values as those of @settings, of which none is listed. */
static PxlSettings
only_looking (const PxlSettings *settings)
{
  PxlSettings looking = *settings;

  looking.background = PXL_BACKGROUND_NONE;
  looking.auto_threshold = PXL_AUTO_NONE;
  looking.compare = PXL_COMPARE_ABOVE;
  looking.threshold = G_MAXDOUBLE;
  looking.max_points = 0;
  looking.close_radius = looking.peak_radius = 0;
  looking.models_scene = FALSE;
  looking.holds_frame = FALSE;
  return looking;
}

/* Returns the engine once it has finished, or NULL. */
static PxlEngine *
look_at (PxlSelector *self, Job job, const PxlFrame *frame,
    const PxlSettings *settings, GError **error)
{
  PxlEngine *engine = get_engine (self, job, error);
  g_autoptr (PxlJob) list =
      engine ? pxl_engine_submit (engine, frame, settings, error) : NULL;

  return list && pxl_job_read_header (list, error) ? engine : NULL;
}

/* A frame is not measured against the one before it, which this engine has not
 * seen. */
static gboolean
measure_size (PxlSelector *self, const PxlFrame *frame,
    const PxlSettings *settings, GError **error)
{
  static const PxlFilter no_filter = { 0, { 1 } };
  PxlRegion region = pxl_settings_region (settings, &frame->shape);
  PxlSettings looking = only_looking (settings);
  g_autoptr (PxlHeldFrame) values = NULL;
  PxlSpotShape spots = { 0 };
  PxlEngine *engine;

  looking.holds_frame = TRUE;
  looking.smooth = 0;
  looking.filter = frame->shape.format.layout.is_q8 ? &no_filter : NULL;
  if (looking.reference == PXL_REFERENCE_PREVIOUS)
    looking.reference = PXL_REFERENCE_NONE;
  engine = look_at (self,
      frame->planes[0].memory == PXL_MEMORY_DEVICE ? FOR_VALUES_ON_DEVICE
                                                   : FOR_VALUES_ON_HOST,
      frame, &looking, error);
  if (!engine ||
      (engine->held &&
          !((values = pxl_held_frame_to_host (engine->held, error)) &&
              pxl_measure_spot_size (
                  values, &region, settings, &spots, error))))
    return FALSE;
  pxl_sizer_add_measurement (self->sizer, spots);
  return TRUE;
}

static gboolean
has_local_noise (const PxlSettings *settings)
{
  return settings->background == PXL_BACKGROUND_LOCAL &&
      settings->auto_threshold == PXL_AUTO_NOISE;
}

/* A local background with its noise, for measuring. If the user has asked for a
 * local one, it has the same levels. */
static gboolean
find_background (PxlSelector *self, const PxlFrame *frame,
    gboolean is_bottom_field, const PxlSettings *settings,
    PxlBackgroundMap **map, GError **error)
{
  PxlSettings looking = only_looking (settings);
  PxlEngine *engine;

  looking.background = PXL_BACKGROUND_LOCAL;
  looking.auto_threshold = PXL_AUTO_NOISE;
  looking.sigma = PXL_MAX_SIGMA;
  if (settings->background != PXL_BACKGROUND_LOCAL) {
    looking.smooth = MAX (settings->smooth, 1);
    looking.tile_size = MAX (settings->tile_size, USUAL_TILE_SIZE);
  }
  return (engine = look_at (self,
              is_bottom_field ? FOR_BOTTOM_BACKGROUNDS : FOR_TOP_BACKGROUNDS,
              frame, &looking, error)) &&
      pxl_engine_read_background (engine, map, error);
}

static gboolean
submit (PxlSelector *self, PxlEngine *engine, const PxlFrame *frame,
    const PxlSettings *settings, PxlSettings *chosen, PxlSelection *selection,
    GError **error)
{
  g_clear_pointer (&selection->job, pxl_job_free);
  if (settings->detect == PXL_DETECT_SPOTS)
    selection->spots = settings->spot_size > 0
        ? (PxlSpotShape){ round (100 * settings->spot_size) / 100, TRUE, TRUE }
        : self->sizer->spots;
  *chosen = pxl_choose_for_size (settings, selection->spots, &self->filter);
  if (settings->detect == PXL_DETECT_OBJECTS) {
    pxl_choose_object_sizes (chosen, &frame->shape);
    selection->object_size = chosen->object_size;
  }
  return (selection->job = pxl_engine_submit (engine, frame, chosen, error)) !=
      NULL;
}

/* Until a stream has shown spots, each count is waited for. So the first frame
 * that has any is selected again with their size, unless the engine has learnt
 * from it. */
static gboolean
submit_and_size (PxlSelector *self, PxlEngine *engine, const PxlFrame *frame,
    const PxlSettings *settings, PxlSettings *chosen, PxlSelection *selection,
    GError **error)
{
  const PxlHeader *header;

  if (!pxl_settings_check (settings, &frame->shape, &frame->yuv, error) ||
      (pxl_sizer_begin_frame (self->sizer, &frame->shape, settings) &&
          !measure_size (self, frame, settings, error)) ||
      !submit (self, engine, frame, settings, chosen, selection, error))
    return FALSE;
  if (selection->spots.size > 0)
    return TRUE;
  if (!(header = pxl_job_read_header (selection->job, error)))
    return FALSE;
  if (!pxl_sizer_notices_spots (self->sizer, header->total))
    return TRUE;
  return measure_size (self, frame, settings, error) &&
      (self->sizer->spots.size == 0 ||
          settings->reference == PXL_REFERENCE_PREVIOUS ||
          settings->background == PXL_BACKGROUND_RUNNING ||
          submit (self, engine, frame, settings, chosen, selection, error));
}

gboolean
pxl_selector_select (PxlSelector *self, const PxlFrame *frame,
    gboolean is_bottom_field, const PxlSettings *settings,
    PxlSelection *selection, GError **error)
{
  PxlEngine *engine = get_engine (
      self, is_bottom_field ? FOR_BOTTOM_FIELDS : FOR_TOP_FIELDS, error);
  gboolean measures_size = pxl_settings_measure_spot_size (settings);
  g_autofree PxlBackgroundMap *map = NULL;
  gboolean will_get_background;
  PxlSettings chosen;

  if (!measures_size)
    pxl_sizer_clear (self->sizer);
  if (!engine ||
      !(measures_size && !frame->is_gap ? submit_and_size : submit) (
          self, engine, frame, settings, &chosen, selection, error))
    return FALSE;
  selection->held = g_steal_pointer (&engine->held);
  will_get_background = selection->held && selection->held->fetch_background;
  if (((chosen.holds_background && chosen.background == PXL_BACKGROUND_LOCAL) ||
          (selection->held && has_local_noise (&chosen) &&
              !will_get_background)) &&
      !pxl_engine_read_background (engine, &selection->background, error))
    return FALSE;
  if (!chosen.holds_frame || will_get_background ||
      frame->shape.format.layout.packing != PXL_PACKING_SAMPLES)
    return TRUE;
  if (!has_local_noise (&chosen) &&
      !find_background (self, frame, is_bottom_field, &chosen, &map, error))
    return FALSE;
  if (has_local_noise (&chosen) && selection->background)
    map = g_memdup2 (selection->background,
        pxl_background_map_bytes (&selection->background->head));
  if (selection->held && map)
    selection->held->background = g_steal_pointer (&map);
  else
    g_clear_pointer (&selection->held, pxl_held_frame_unref);
  return TRUE;
}

void
pxl_selector_forget_previous (PxlSelector *self)
{
  for (Job job = 0; job < N_ENGINES; job++)
    if (self->engines[job])
      pxl_engine_forget_previous (self->engines[job]);
}
