#include "discover.h"

#include <CL/cl_ext.h>

#include "core/log.h"
#include "core/match.h"

#define MAX_PLATFORMS 32
#define MAX_DEVICES 100

gchar *
pxl_discover_string (cl_device_id id, cl_device_info what, GError **error)
{
  g_autofree gchar *text = NULL;
  size_t size = 0;

  if (!CL_CALL (error, clGetDeviceInfo, id, what, 0, NULL, &size))
    return NULL;
  text = g_malloc0 (size + 1);
  if (!CL_CALL (error, clGetDeviceInfo, id, what, size, text, NULL))
    return NULL;
  return g_utf8_make_valid (g_strstrip (text), -1);
}

/* A platform that fails is passed over, so that one broken driver does not hide
 * the others. The first such failure is left in @trouble. */
static void
add_devices (cl_platform_id platform, cl_device_type type, GPtrArray *ids,
    GError **trouble)
{
  cl_device_id found[MAX_DEVICES];
  cl_uint n = 0;
  cl_int status =
      pxl_cl.clGetDeviceIDs (platform, type, MAX_DEVICES, found, &n);

  if (status == CL_DEVICE_NOT_FOUND ||
      !pxl_cl_ok (status, "clGetDeviceIDs", *trouble ? NULL : trouble))
    return;
  for (cl_uint i = 0; i < MIN (n, MAX_DEVICES); i++)
    if (!g_ptr_array_find (ids, found[i], NULL))
      g_ptr_array_add (ids, found[i]);
}

static GPtrArray *
find_wanted (GPtrArray *ids, const gchar *wanted, GError **error)
{
  g_auto (GStrv) names = g_new0 (gchar *, ids->len + 1);
  gint index;

  for (guint i = 0; i < ids->len; i++)
    if (!(names[i] =
                pxl_discover_string (ids->pdata[i], CL_DEVICE_NAME, error)))
      return NULL;
  if ((index = pxl_match_device ((const gchar *const *) names, wanted, error)) <
      0)
    return NULL;
  ids->pdata[0] = ids->pdata[index];
  g_ptr_array_set_size (ids, 1);
  return g_ptr_array_ref (ids);
}

/* The first @n_gpus of @ids are GPUs. */
static GPtrArray *
put_discrete_gpus_first (GPtrArray *ids, guint n_gpus)
{
  for (guint i = 0, n_discrete = 0; i < n_gpus; i++) {
    cl_bool is_unified;

    if (CL_CALL (NULL, clGetDeviceInfo, ids->pdata[i],
            CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof is_unified, &is_unified,
            NULL) &&
        !is_unified)
      g_ptr_array_insert (
          ids, (gint) n_discrete++, g_ptr_array_steal_index (ids, i));
  }
  return g_ptr_array_ref (ids);
}

/* Atomic. A forked child cannot ask OpenCL, and misses nothing if its parent has
 * found no GPU. */
static gboolean has_seen_a_gpu;

GPtrArray *
pxl_discover (const gchar *wanted, gboolean gpu_only, GError **error)
{
  g_autoptr (GPtrArray) ids = g_ptr_array_new ();
  g_autoptr (GError) trouble = NULL;
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint n = 0, n_gpus;
  cl_int status = CL_PLATFORM_NOT_FOUND_KHR;

  if (pxl_cl_is_usable (NULL))
    status = pxl_cl.clGetPlatformIDs (MAX_PLATFORMS, platforms, &n);
  else if ((!gpu_only || g_atomic_int_get (&has_seen_a_gpu)) &&
      !pxl_cl_is_usable (error))
    return NULL;
  if (status != CL_PLATFORM_NOT_FOUND_KHR &&
      !pxl_cl_ok (status, "clGetPlatformIDs", error))
    return NULL;
  n = MIN (n, MAX_PLATFORMS);
  for (cl_uint i = 0; i < n; i++)
    add_devices (platforms[i], CL_DEVICE_TYPE_GPU, ids, &trouble);
  if ((n_gpus = ids->len) > 0)
    g_atomic_int_set (&has_seen_a_gpu, TRUE);
  for (cl_uint i = 0; i < n && !gpu_only; i++)
    add_devices (platforms[i], CL_DEVICE_TYPE_ALL, ids, &trouble);

  PXL_LOG ("found %u %s on %u OpenCL platforms", ids->len,
      gpu_only ? "GPUs" : "devices", n);
  if (ids->len > 0)
    return wanted ? find_wanted (ids, wanted, error)
                  : put_discrete_gpus_first (ids, n_gpus);
  if (trouble)
    g_propagate_error (error, g_steal_pointer (&trouble));
  else
    g_set_error (error, PXL_ERROR, PXL_ERROR_NOT_FOUND,
        "No OpenCL %s was found. Install your GPU's OpenCL driver or PoCL, "
        "check that /etc/OpenCL/vendors lists it, or set backend=cpu.",
        n == 0 ? "platform" : "device");
  return NULL;
}
