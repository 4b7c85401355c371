/* Frames in CUDA memory, which are read where they lie on the GPU.
 *
 * Memory from CUDA's virtual memory API can be exported as a descriptor, which
 * OpenCL imports. Other CUDA memory is first copied on the GPU into a relay
 * that can be. libgstcuda loads NVIDIA's driver at run time. */
#define GST_USE_UNSTABLE_API
#include "importer.h"

#include <gmodule.h>
#include <gst/cuda/gstcuda.h>

#include "opencl/external-memory.h"
#include "report.h"

/* The virtual memory API allocates in these, and an import takes the whole. */
#define GRANULE_BYTES ((gsize) 2 << 20)

/* Kept on the memory, so that each is imported once. */
typedef struct
{
  PxlSharedMemory *shared;
} Import;

static GMutex imports_lock;

static CUdevice
device_of (GstCudaContext *context)
{
  CUdevice device = -1;
  guint index = 0;

  g_object_get (context, "cuda-device-id", &index, NULL);
  return CuDeviceGet (&device, (gint) index) == CUDA_SUCCESS ? device : -1;
}

/* Asks the driver that libgstcuda has loaded, since libgstcuda's own wrapper
 * for this call is missing up to GStreamer 1.28.1. */
static gboolean
get_uuid (GstCudaContext *context, CUuuid *uuid)
{
  GModule *driver =
      g_module_open ("libcuda.so.1", G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  CUresult (*ask) (CUuuid *, CUdevice);
  gboolean ok;

  if (!driver)
    return FALSE;
  ok = g_module_symbol (driver, "cuDeviceGetUuid", (gpointer *) &ask) &&
      ask (uuid, device_of (context)) == CUDA_SUCCESS;
  g_module_close (driver);
  return ok;
}

static gboolean
can_share (GstCudaContext *context, PxlDevice *device)
{
  gboolean exports = FALSE;
  CUuuid uuid;

  g_object_get (context, "os-handle", &exports, NULL);
  return device && exports && get_uuid (context, &uuid) &&
      pxl_external_memory_is_shared_with (device, &uuid);
}

static GstCudaContext *
ask_upstream_for_context (GstElement *element)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "sink");
  g_autoptr (GstQuery) query = gst_query_new_context (GST_CUDA_CONTEXT_TYPE);
  GstCudaContext *context = NULL;
  GstContext *answer = NULL;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_context (query, &answer);
  if (answer)
    gst_structure_get (gst_context_get_structure (answer),
        GST_CUDA_CONTEXT_TYPE, GST_TYPE_CUDA_CONTEXT, &context, NULL);
  return context;
}

static gboolean
cuda_propose (PxlImportContext *importer, GstQuery *query)
{
  GstElement *element = importer->element;
  g_autoptr (GstBufferPool) pool = NULL;
  g_autoptr (GstObject) context = NULL;
  GstStructure *config;
  GstVideoInfo info;
  GstCaps *caps;
  guint min_buffers = 0;

  gst_query_parse_allocation (query, &caps, NULL);
  if (!importer->device)
    return TRUE;
  context = (GstObject *) ask_upstream_for_context (element);
  if (!context || !can_share (GST_CUDA_CONTEXT (context), importer->device) ||
      !gst_video_info_from_caps (&info, caps)) {
    GST_DEBUG_OBJECT (element,
        "not offering a CUDA pool, since the OpenCL device cannot share "
        "upstream's memory");
    return TRUE;
  }
  GST_DEBUG_OBJECT (
      element, "offering a pool of CUDA memory that OpenCL can import");

  /* Any CUDA element downstream reads this pool's memory as well as its own. */
  while (gst_query_get_n_allocation_pools (query) > 0) {
    guint theirs;

    gst_query_parse_nth_allocation_pool (query, 0, NULL, NULL, &theirs, NULL);
    gst_query_remove_nth_allocation_pool (query, 0);
    min_buffers = MAX (min_buffers, theirs);
  }
  pool = gst_cuda_buffer_pool_new (GST_CUDA_CONTEXT (context));
  config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, caps, (guint) info.size, 0, 0);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  gst_buffer_pool_config_set_cuda_alloc_method (
      config, GST_CUDA_MEMORY_ALLOC_MMAP);
  if (!gst_buffer_pool_set_config (pool, config))
    gst_clear_object (&pool);
  gst_query_add_allocation_pool (
      query, pool, (guint) info.size, min_buffers, 0);
  if (!gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL))
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

static void
free_import (gpointer data)
{
  g_clear_pointer (&((Import *) data)->shared, pxl_shared_memory_free);
  g_free (data);
}

/* The result is borrowed from @memory. It is NULL if that cannot be
 * imported. */
static PxlSharedMemory *
import_once (GstMemory *memory, PxlDevice *device)
{
  GQuark key = g_quark_from_static_string ("pxl-import");
  GstCudaMemory *cuda = GST_CUDA_MEMORY_CAST (memory);
  Import *known;
  gint fd;

  if (gst_cuda_memory_get_alloc_method (cuda) != GST_CUDA_MEMORY_ALLOC_MMAP)
    return NULL;
  g_mutex_lock (&imports_lock);
  if (!(known = gst_mini_object_get_qdata (GST_MINI_OBJECT (memory), key))) {
    known = g_new0 (Import, 1);
    if (can_share (cuda->context, device) && gst_cuda_memory_export (cuda, &fd))
      known->shared = pxl_external_memory_import (
          device, fd, GST_ROUND_UP_N (memory->maxsize, GRANULE_BYTES));
    GST_DEBUG ("%s %" G_GSIZE_FORMAT " bytes of CUDA memory",
        known->shared ? "imported" : "cannot import", memory->maxsize);
    gst_mini_object_set_qdata (
        GST_MINI_OBJECT (memory), key, known, free_import);
  }
  g_mutex_unlock (&imports_lock);
  return known->shared && known->shared->device == device ? known->shared
                                                          : NULL;
}

static GstMemory *
make_relay (GstCudaContext *context, gsize bytes)
{
  CUmemAllocationProp properties = {
    .type = CU_MEM_ALLOCATION_TYPE_PINNED,
    .requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
    .location.type = CU_MEM_LOCATION_TYPE_DEVICE,
    .location.id = device_of (context),
  };
  GstVideoInfo info;

  /* Only its size matters. */
  gst_video_info_set_format (
      &info, GST_VIDEO_FORMAT_RGBA, 1024, (guint) (bytes / 4096 + 1));
  return gst_cuda_allocator_virtual_alloc (NULL, context, NULL, &info,
      &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
}

/* Copies the first @bytes of the mapped @from, after the work in its CUDA
 * stream. */
static gboolean
copy_on_device (const GstMapInfo *from, GstMemory *relay, gsize bytes)
{
  GstCudaMemory *cuda = GST_CUDA_MEMORY_CAST (from->memory);
  CUstream stream =
      gst_cuda_stream_get_handle (gst_cuda_memory_get_stream (cuda));
  CUDA_MEMCPY2D copy = {
    .srcMemoryType = CU_MEMORYTYPE_DEVICE,
    .srcDevice = (CUdeviceptr) from->data,
    .dstMemoryType = CU_MEMORYTYPE_DEVICE,
    .WidthInBytes = bytes,
    .Height = 1,
  };
  gboolean ok = FALSE;
  GstMapInfo to;

  if (!gst_memory_map (relay, &to, GST_MAP_WRITE | GST_MAP_CUDA))
    return FALSE;
  copy.dstDevice = (CUdeviceptr) to.data;
  if (gst_cuda_context_push (cuda->context)) {
    ok = CuMemcpy2DAsync (&copy, stream) == CUDA_SUCCESS &&
        CuStreamSynchronize (stream) == CUDA_SUCCESS;
    gst_cuda_context_pop (NULL);
  }
  gst_memory_unmap (relay, &to);
  return ok;
}

static PxlSharedMemory *
copy_to_relay (GstMemory **relay, const GstMapInfo *from, const PxlFrame *frame,
    PxlDevice *device)
{
  GstCudaContext *context = GST_CUDA_MEMORY_CAST (from->memory)->context;
  PxlSharedMemory *shared;
  gsize bytes = 0;

  for (guint p = 0; p < pxl_frame_n_planes (frame); p++) {
    PxlExtent all = pxl_frame_extent (frame, p, 0, frame->shape.height);
    gsize end = (gsize) ((gssize) frame->planes[p].offset_bytes + all.start) +
        all.bytes;

    bytes = MAX (bytes, end);
  }
  if (*relay &&
      ((*relay)->size < bytes ||
          GST_CUDA_MEMORY_CAST (*relay)->context != context))
    g_clear_pointer (relay, gst_memory_unref);
  if (!*relay && can_share (context, device))
    *relay = make_relay (context, bytes);
  shared = *relay ? import_once (*relay, device) : NULL;
  return shared && copy_on_device (from, *relay, bytes) ? shared : NULL;
}

/* GStreamer waits only for the stream that a memory names. Memory that names
 * none is written in CUDA's default stream. */
static gboolean
wait_for_writer (GstCudaMemory *memory)
{
  gboolean ok;

  if (gst_cuda_memory_get_stream (memory)) {
    gst_cuda_memory_sync (memory);
    return TRUE;
  }
  if (!gst_cuda_context_push (memory->context))
    return FALSE;
  ok = CuStreamSynchronize (NULL) == CUDA_SUCCESS;
  gst_cuda_context_pop (NULL);
  return ok;
}

static gboolean
cuda_import (PxlImportContext *context, PxlInput *input, const gchar **path,
    GError **error)
{
  GstMemory *memory = gst_buffer_peek_memory (input->buffer, 0);
  PxlFrame *frame = &input->frame;
  PxlSharedMemory *shared;
  GstMapInfo map;

  if (!gst_is_cuda_memory (memory))
    return TRUE;
  /* A frame that is not taken here is mapped by a later importer. */
  *path = "cuda-download";
  /* Mapping it for CUDA also uploads what upstream wrote from the host. */
  if (!context->device || gst_buffer_n_memory (input->buffer) > 1 ||
      memory->offset > 0 ||
      !gst_memory_map (memory, &map, GST_MAP_READ | GST_MAP_CUDA))
    return TRUE;

  if ((shared = import_once (memory, context->device)) &&
      wait_for_writer (GST_CUDA_MEMORY_CAST (memory))) {
    *path = "cuda-shared";
  } else if ((shared = copy_to_relay ((GstMemory **) &context->state, &map,
                  frame, context->device))) {
    *path = "cuda-copy";
  }
  gst_memory_unmap (memory, &map);
  for (guint p = 0; shared && p < pxl_frame_n_planes (frame); p++) {
    frame->planes[p].memory = PXL_MEMORY_DEVICE;
    frame->planes[p].shared = shared;
  }
  return TRUE;
}

/* Its state is the relay. */
const PxlImporter pxl_cuda_importer = {
  .caps_feature = GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY,
  .is_preferred = TRUE,
  .propose = cuda_propose,
  .import = cuda_import,
  .free_state = (GDestroyNotify) gst_mini_object_unref,
};
