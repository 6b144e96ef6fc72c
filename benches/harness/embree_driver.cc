// Casts the rays that `time_rays` wrote at the same triangles with Embree, on one thread.
// Usage: embree_driver FOLDER
// Prints JSON: for each file of rays, the rays a second in each of Embree's ways to cast them, and
// the share whose distance is Headland's.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <numeric>
#include <string>
#include <vector>

#include <embree4/rtcore.h>

namespace {

constexpr float kNearM = 0.03f, kFarM = 100.0f, kSameM = 0.002f;

struct Triangle {
  float corners[3][3];
};

// Each 16 in a row are neighbours: a part of a lidar's ring, or a block of 4 by 4 pixels.
struct Ray {
  float origin[3], direction[3], headlandFound;
};

template <class Item> std::vector<Item> Read(const std::string &path) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  if (!file) {
    std::cerr << "cannot read " << path << std::endl;
    std::exit(1);
  }
  std::vector<Item> items(file.tellg() / sizeof(Item));
  file.seekg(0).read(reinterpret_cast<char *>(items.data()), items.size() * sizeof(Item));
  return items;
}

RTCScene Build(RTCDevice device, const std::vector<Triangle> &triangles) {
  RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
  const size_t count = triangles.size();
  void *corners = rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                          3 * sizeof(float), 3 * count);
  auto *indices = static_cast<unsigned *>(rtcSetNewGeometryBuffer(
      mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 3 * sizeof(unsigned), count));
  std::copy(triangles.begin(), triangles.end(), static_cast<Triangle *>(corners));
  std::iota(indices, indices + 3 * count, 0);
  rtcCommitGeometry(mesh);
  RTCScene scene = rtcNewScene(device);
  rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
  rtcAttachGeometry(scene, mesh);
  rtcCommitScene(scene);
  return scene;
}

void CastSingly(RTCScene scene, const Ray *rays, size_t count, float *found) {
  for (size_t i = 0; i < count; ++i) {
    const auto &[o, d, _] = rays[i];
    RTCRayHit query;
    query.ray = {o[0], o[1], o[2], kNearM, d[0], d[1], d[2], 0, kFarM, ~0u, 0, 0};
    query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
    rtcIntersect1(scene, &query);
    found[i] = query.ray.tfar;
  }
}

template <class Packet, int N, auto Intersect, RTCRayQueryFlags Flags>
void CastPackets(RTCScene scene, const Ray *rays, size_t count, float *found) {
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.flags = Flags;
  for (size_t first = 0; first < count; first += N) {
    alignas(64) int valid[N];
    Packet query;
    auto &ray = query.ray;
    for (int i = 0; i < N; ++i) {
      const auto &[o, d, _] = rays[first + i];
      ray.org_x[i] = o[0], ray.org_y[i] = o[1], ray.org_z[i] = o[2];
      ray.dir_x[i] = d[0], ray.dir_y[i] = d[1], ray.dir_z[i] = d[2];
      ray.tnear[i] = kNearM, ray.tfar[i] = kFarM, ray.time[i] = 0;
      ray.mask[i] = ~0u, ray.flags[i] = 0;
      query.hit.geomID[i] = RTC_INVALID_GEOMETRY_ID, valid[i] = -1;
    }
    Intersect(valid, scene, &query, &arguments);
    std::copy_n(ray.tfar, N, found + first);
  }
}

constexpr auto kCoherent = RTC_RAY_QUERY_FLAG_COHERENT, kIncoherent = RTC_RAY_QUERY_FLAG_INCOHERENT;
const std::pair<const char *, decltype(&CastSingly)> kWays[] = {
    {"single rays", CastSingly},
    {"packets of 8", CastPackets<RTCRayHit8, 8, rtcIntersect8, kIncoherent>},
    {"coherent packets of 8", CastPackets<RTCRayHit8, 8, rtcIntersect8, kCoherent>},
    {"coherent packets of 16", CastPackets<RTCRayHit16, 16, rtcIntersect16, kCoherent>},
};

void Measure(RTCScene scene, const std::vector<Ray> &rays) {
  std::vector<float> found(rays.size());
  const char *separator = "{\"rates\": {";
  for (const auto &[name, cast] : kWays) {
    const auto began = std::chrono::steady_clock::now();
    cast(scene, rays.data(), rays.size(), found.data());
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
    std::cout << separator << '"' << name << "\": " << rays.size() / took.count();
    separator = ", ";
  }
  size_t same = 0;
  for (size_t i = 0; i < rays.size(); ++i) {
    same += std::abs(found[i] - std::min(rays[i].headlandFound, kFarM)) < kSameM;
  }
  std::cout << "}, \"agreement\": " << double(same) / rays.size() << "}";
}

}  // namespace

int main(int argc, char **argv) {
  if (argc != 2) {
    std::cerr << "usage: embree_driver FOLDER" << std::endl;
    return 2;
  }
  const std::string folder = argv[1];
  RTCScene scene = Build(rtcNewDevice("threads=1"), Read<Triangle>(folder + "/triangles.bin"));
  std::cout << "{\"version\": \"" RTC_VERSION_STRING "\"";
  for (const std::string name : {"lidar", "depth"}) {
    std::cout << ", \"" << name << "\": ";
    Measure(scene, Read<Ray>(folder + "/" + name + ".bin"));
  }
  std::cout << "}" << std::endl;
}
