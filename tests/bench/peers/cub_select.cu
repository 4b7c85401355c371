/* The CUB peer, loaded by gpu.py. It writes 4-byte indices and no values,
 * which is the cheapest list that CUB can make. */
#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>

struct IsLit
{
  const unsigned char *__restrict__ frame;

  __device__ bool
  operator() (unsigned index) const
  {
    const unsigned char *pixel = frame + 3 * index;

    return max (pixel[0], max (pixel[1], pixel[2])) > 200;
  }
};

/* Queues @n_calls selections over @frames in turn, and waits for them. */
extern "C" int
select_rgb (const unsigned char *const *frames, int n_frames, int n_calls,
    int pixels, unsigned *indices, int *count, void *scratch,
    size_t scratch_bytes)
{
  for (int i = 0; i < n_calls; i++) {
    cudaError_t status = cub::DeviceSelect::If (scratch, scratch_bytes,
        thrust::counting_iterator<unsigned> (0), indices, count, pixels,
        IsLit{ frames[i % n_frames] });

    if (status != cudaSuccess)
      return status;
  }
  return cudaDeviceSynchronize ();
}
