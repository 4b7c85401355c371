/* Where one CPU thread's time goes between a GRAY8 frame and its blobs, without
 * a pipeline. Half of the lists are only read once instead, which is the
 * least that any way of finding its blobs must do. */
#include "bench.h"
#include "blobs/cpu.h"
#include "cpu/cpu.h"

typedef enum
{
  POINTS,
  READ_LIST,
  FIND,
  LABEL,
  MEASURE,
  FINISH,
  ALL_OF_BLOBS,
  N_STEPS,
} Step;

static const gchar *const step_names[N_STEPS] = { "points_us", "read_list_us",
  "find_us", "label_us", "measure_us", "finish_us", "us" };

/* The labeller's loops have no argument that could carry these. */
static GArray *times[N_STEPS];
static const PxlRunLoops *loops;

#define TIME(step, statement)               \
  G_STMT_START                              \
  {                                         \
    gdouble time = now_us ();               \
                                            \
    statement;                              \
    time = now_us () - time;                \
    g_array_append_val (times[step], time); \
  }                                         \
  G_STMT_END

static gboolean
timed_find (PxlLabelledRuns *list)
{
  gboolean is_in_order;

  TIME (FIND, is_in_order = loops->find (list));
  return is_in_order;
}

static void
timed_label (const PxlLabelledRuns *list, guint reach, PxlLabelForest *forest)
{
  TIME (LABEL, loops->label (list, reach, forest));
}

static void
timed_measure (
    const PxlLabelledRuns *list, PxlMeasures measures, const PxlTally *tally)
{
  TIME (MEASURE, loops->measure (list, measures, tally));
}

static void
timed_finish (const PxlBlobSums *sums, const PxlRank *ranks, guint n,
    const PxlBlobRules *rules, gboolean list_overflowed, PxlBlob *blobs)
{
  TIME (FINISH, loops->finish (sums, ranks, n, rules, list_overflowed, blobs));
}

static void
find_blobs (const Case *job, guint index, PxlCpuLabeller *labeller,
    const PxlShape *shape, PxlJob *list, const PxlPoint *points)
{
  const PxlBlobRules rules = pxl_blob_rules_make (
      &(PxlBlobSettings){ .connectivity = 8, .max_blobs = -1 }, shape->width,
      shape->height, &list->criterion);
  const PxlHeader *header = pxl_job_read_header (list, NULL);
  g_autofree PxlBlob *blobs = NULL;
  PxlHeader counts;

  TIME (ALL_OF_BLOBS,
      g_assert_true (pxl_cpu_labeller_run (
          labeller, header, points, NULL, &rules, &counts, &blobs, NULL)));
  if (index < job->n_buffers)
    case_check (
        job, index, checksum_blobs ((GstPixelListBlob *) blobs, counts.stored));
}

void
bench_steps (const Case *job)
{
  static const PxlRunLoops timed = { timed_find, timed_label, timed_measure,
    timed_finish };
  const PxlShape shape = { { { PXL_PACKING_SAMPLES, 1, 1, 0, 0, 255, 0 },
                               .n_planes = 1 },
    (guint) case_int (job, "width", 0), (guint) case_int (job, "height", 0) };
  const PxlSettings settings = { .threshold = case_int (job, "threshold", 0),
    .hue_max = 360,
    .max_points = -1,
    .n_threads = 1 };
  g_autoptr (PxlCpuLabeller) labeller =
      pxl_cpu_labeller_new (&(PxlInstructionSet){ .runs = &timed });
  g_autoptr (PxlEngine) engine = pxl_cpu_engine_new (NULL, NULL);
  g_autoptr (GPtrArray) frames = copy_frames (job);
  gdouble end = now_us () + 2 * job->seconds * 1e6;

  loops = pxl_instruction_set_fastest ().runs;
  for (Step step = 0; step < N_STEPS; step++)
    times[step] = g_array_new (FALSE, FALSE, sizeof (gdouble));
  for (guint i = 0; i < 2 * job->n_buffers || now_us () < end; i++) {
    const PxlFrame frame = { shape,
      .planes = { { .data = frames->pdata[i % frames->len],
          .stride_bytes = shape.width } } };
    g_autoptr (PxlJob) list = NULL;
    const PxlPoint *points = NULL;

    TIME (POINTS, list = pxl_engine_submit (engine, &frame, &settings, NULL));
    g_assert_true (list && pxl_job_read_points (list, &points, NULL));
    if (i / job->n_frames % 2)
      TIME (READ_LIST,
          read_plainly (points,
              pxl_job_read_header (list, NULL)->stored * sizeof *points));
    else
      find_blobs (job, i, labeller, &shape, list, points);
  }
  for (Step step = 0; step < N_STEPS; step++) {
    g_array_sort (times[step], compare_doubles);
    reply_number (job, step_names[step],
        g_array_index (times[step], gdouble, times[step]->len / 2));
    g_array_unref (times[step]);
  }
}
