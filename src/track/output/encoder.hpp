#pragma once

#include "track/video/video.hpp"

namespace pendula::track {

/// Writes RGB pictures as a PNG file or an MP4 video, in the codec that FFmpeg prefers for it.
class Encoder {
 public:
  Encoder(const std::filesystem::path& file, cv::Size size, double frame_rate = 1);

  void add(const cv::Mat& picture, double time = 0);
  void finish();

 private:
  void check(int status) const;
  void send(const AVFrame* frame);

  std::string name_;
  ffmpeg::Owner<AVFormatContext> container_;
  ffmpeg::Owner<AVCodecContext> codec_;
  ffmpeg::Converter convert_;
  std::int64_t last_stamp_ = -1;
};

}  // namespace pendula::track
