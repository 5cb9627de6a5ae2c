// Kernels whose counts and limits are known. Prints the seconds that they took together.
// usage: known ROUNDS
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <nvtx3/nvToolsExt.h>

constexpr int kCount = 1 << 24, kBlock = 256;

// Memory bound: reads 8 * kCount bytes.
__global__ void saxpy(float a, const float *x, float *y)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = a * x[i] + y[i];
}

// Compute bound.
template <typename T, int Steps> __global__ void fma_chain(T a, T *y)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    T v = y[i];
#pragma unroll 16
    for (int s = 0; s < Steps; s++)
        v = v * a + a;
    y[i] = v;
}

// Uncoalesced: each thread of a warp loads from another sector.
__global__ void strided(const float *x, float *y)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = x[(size_t)i * 32 % kCount];
}

// Latency bound: one warp, whose every load waits for the one before.
__global__ void chase(const float *x, float *y)
{
    int at = threadIdx.x;
    for (int s = 0; s < 2048; s++)
        at = (at + 4099 + (int)x[at]) % kCount;
    y[threadIdx.x] = (float)at;
}

int main(int argc, char **argv)
{
    float *x, *y;
    cudaMalloc(&x, sizeof(float) * kCount);
    cudaMalloc(&y, sizeof(float) * kCount);
    cudaMemset(x, 0, sizeof(float) * kCount);
    cudaMemset(y, 0, sizeof(float) * kCount);
    cudaDeviceSynchronize();

    nvtxRangePushA("rounds");
    auto began = std::chrono::steady_clock::now();
    for (int rounds = argc > 1 ? atoi(argv[1]) : 2; rounds > 0; rounds--) {
        saxpy<<<kCount / kBlock, kBlock>>>(2.0f, x, y);
        fma_chain<float, 1024><<<kCount / kBlock, kBlock>>>(0.5f, y);
        strided<<<kCount / kBlock, kBlock>>>(x, y);
        chase<<<1, 32>>>(x, y);
    }
    cudaError_t status = cudaDeviceSynchronize();
    nvtxRangePop();
    printf("%f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
    if (status != cudaSuccess)
        fprintf(stderr, "known: %s\n", cudaGetErrorString(status));
    return status != cudaSuccess;
}
