#include "quantile.h"

/* Moves the numbers from @first to before @end that are below @limit to the
 * front, and with @or_equal those at it too. Returns where the others start, and
 * adds the weight that it moved to *@weight. */
static gsize
partition (PxlWeighted *numbers, gsize first, gsize end, gdouble limit,
    gboolean or_equal, gdouble *weight)
{
  for (gsize i = first; i < end; i++) {
    PxlWeighted number = numbers[i];

    if (number.value < limit || (or_equal && number.value == limit)) {
      numbers[i] = numbers[first];
      numbers[first++] = number;
      *weight += number.weight;
    }
  }
  return first;
}

/* Quickselect. It runs for each frame of a stream, where sorting would take
 * longer than finding the spots. */
gdouble
pxl_quantile (GArray *array, gdouble share, gdouble otherwise)
{
  PxlWeighted *numbers = (PxlWeighted *) array->data;
  gdouble wanted = 0, pivot = otherwise;
  gsize first = 0, end = array->len;

  for (gsize i = 0; i < end; i++)
    wanted += share * numbers[i].weight;
  while (first < end) {
    gdouble weight = 0;
    gsize equals;

    pivot = numbers[first + (end - first) / 2].value;
    equals = partition (numbers, first, end, pivot, FALSE, &weight);
    if (equals > first && weight >= wanted) {
      end = equals;
      continue;
    }
    first = partition (numbers, equals, end, pivot, TRUE, &weight);
    if (weight >= wanted)
      break;
    wanted -= weight;
  }
  return pivot;
}
