// FFmpeg's headers, and owners for its objects.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include <array>
#include <memory>
#include <stdexcept>

namespace pendula::track::ffmpeg {

struct Free {
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
  void operator()(AVFormatContext* file) const {
    if (file->iformat != nullptr) return avformat_close_input(&file);
    avio_closep(&file->pb);
    avformat_free_context(file);
  }
};

template <class T>
using Owner = std::unique_ptr<T, Free>;

template <class T>
Owner<T> own(T* allocated) {
  if (allocated == nullptr) throw std::bad_alloc();
  return Owner<T>(allocated);
}

inline std::string describe(int status) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  return av_make_error_string(text.data(), text.size(), status);
}

inline Owner<AVFrame> blank_frame(int width, int height, AVPixelFormat format) {
  auto frame = own(av_frame_alloc());
  frame->width = width;
  frame->height = height;
  frame->format = format;
  if (av_frame_get_buffer(frame.get(), 0) < 0) throw std::bad_alloc();
  return frame;
}

/// Changes the pixel format of frames, and keeps its tables from one to the next.
class Converter {
 public:
  Owner<AVFrame> operator()(const AVFrame& from, AVPixelFormat format) {
    scaler_.reset(sws_getCachedContext(
        scaler_.release(), from.width, from.height, static_cast<AVPixelFormat>(from.format),
        from.width, from.height, format, SWS_BILINEAR, nullptr, nullptr, nullptr));
    if (!scaler_) throw std::runtime_error("libswscale cannot convert this video's pixel format");
    auto to = blank_frame(from.width, from.height, format);
    sws_scale(scaler_.get(), from.data, from.linesize, 0, from.height, to->data, to->linesize);
    return to;
  }

 private:
  Owner<SwsContext> scaler_;
};

}  // namespace pendula::track::ffmpeg
