#include "track/output/encoder.hpp"

#include <fmt/format.h>

namespace pendula::track {

Encoder::Encoder(const std::filesystem::path& file, cv::Size size, double frame_rate)
    : name_(file.string()) {
  const bool is_png = file.extension() == ".png";
  const char* format = is_png ? "image2pipe" : "mp4";
  AVFormatContext* container = nullptr;
  check(avformat_alloc_output_context2(&container, nullptr, format, nullptr));
  container_.reset(container);
  const AVCodec* encoder =
      avcodec_find_encoder(is_png ? AV_CODEC_ID_PNG : container->oformat->video_codec);
  codec_ = ffmpeg::own(avcodec_alloc_context3(encoder));
  codec_->width = size.width;
  codec_->height = size.height;
  codec_->pix_fmt = is_png ? AV_PIX_FMT_RGB24 : AV_PIX_FMT_YUV420P;
  codec_->time_base = {1, 60000};
  codec_->framerate = av_d2q(frame_rate, 60000);
  codec_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  codec_->thread_count = is_png ? 1 : 0;
  codec_->compression_level = 1;
  av_opt_set(codec_.get(), "preset", "superfast", AV_OPT_SEARCH_CHILDREN);
  if (codec_->codec_id == AV_CODEC_ID_MPEG4) codec_->qmax = 5;
  check(avcodec_open2(codec_.get(), encoder, nullptr));
  AVStream* stream = avformat_new_stream(container, nullptr);
  if (stream == nullptr) throw std::bad_alloc();
  stream->time_base = codec_->time_base;
  check(avcodec_parameters_from_context(stream->codecpar, codec_.get()));
  check(avio_open(&container->pb, ("file:" + name_).c_str(), AVIO_FLAG_WRITE));
  check(avformat_write_header(container, nullptr));
}

void Encoder::check(int status) const {
  if (status < 0) {
    throw std::runtime_error(fmt::format("cannot write {}: {}", name_, ffmpeg::describe(status)));
  }
}

void Encoder::send(const AVFrame* frame) {
  check(avcodec_send_frame(codec_.get(), frame));
  const auto packet = ffmpeg::own(av_packet_alloc());
  while (avcodec_receive_packet(codec_.get(), packet.get()) >= 0) {
    packet->duration = av_rescale_q(1, av_inv_q(codec_->framerate), codec_->time_base);
    av_packet_rescale_ts(packet.get(), codec_->time_base, container_->streams[0]->time_base);
    check(av_interleaved_write_frame(container_.get(), packet.get()));
  }
}

void Encoder::add(const cv::Mat& picture, double time) {
  auto frame = ffmpeg::blank_frame(picture.cols, picture.rows, AV_PIX_FMT_RGB24);
  picture.copyTo(cv::Mat(picture.size(), CV_8UC3, frame->data[0], frame->linesize[0]));
  frame = convert_(*frame, codec_->pix_fmt);
  last_stamp_ = std::max<std::int64_t>(last_stamp_ + 1, std::llround(time * codec_->time_base.den));
  frame->pts = last_stamp_;
  send(frame.get());
}

void Encoder::finish() {
  send(nullptr);
  check(av_write_trailer(container_.get()));
}

}  // namespace pendula::track
