#include "track/video/video.hpp"

#include <fmt/format.h>

#include <bit>

#include "support/refusal.hpp"

namespace pendula::track {
namespace {

// Only containers that hold their own frames: a playlist could name any other file or host.
constexpr const char* containers =
    "mov,matroska,avi,mpegts,mpeg,mpegvideo,asf,flv,ogg,mxf,dv,nut,ivf,cine,ser,gif,apng,"
    "yuv4mpegpipe,h264,hevc,m4v,mjpeg,jpeg_pipe";

ffmpeg::Owner<AVFormatContext> open_container(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) {
    refuse("{}: {}; the video must be a local file", file.string(),
           std::filesystem::exists(file, ignored) ? "not a regular file" : "no such file");
  }
  av_log_set_level(AV_LOG_QUIET);
  AVDictionary* options = nullptr;
  av_dict_set(&options, "protocol_whitelist", "file", 0);
  av_dict_set(&options, "format_whitelist", containers, 0);
  AVFormatContext* opened = nullptr;
  int status = avformat_open_input(&opened, ("file:" + file.string()).c_str(), nullptr, &options);
  av_dict_free(&options);
  ffmpeg::Owner<AVFormatContext> container(opened);
  if (status >= 0) status = avformat_find_stream_info(opened, nullptr);
  if (status < 0) {
    refuse(
        "{}: cannot be read as a video ({}); it must be a whole MP4, MOV, MKV, AVI or similar file",
        file.string(), ffmpeg::describe(status));
  }
  return container;
}

const std::int32_t* display_matrix(const AVStream& stream) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
  const AVPacketSideData* side =
      av_packet_side_data_get(stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data,
                              AV_PKT_DATA_DISPLAYMATRIX);
  const std::uint8_t* data = side == nullptr ? nullptr : side->data;
#else
  const std::uint8_t* data = av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
#endif
  return reinterpret_cast<const std::int32_t*>(data);
}

View view_of(const AVStream& stream, AVRational pixel_aspect) {
  View view;
  if (const std::int32_t* matrix = display_matrix(stream)) {
    const Point across(matrix[0], matrix[1]);
    const Point down(matrix[3], matrix[4]);
    if (length(across) > 0 && length(down) > 0) {
      view.across = across / length(across);
      view.down = down / length(down);
    }
  }
  if (pixel_aspect.num > 0) view.across *= std::clamp(av_q2d(pixel_aspect), 0.25, 4.0);
  const Point top = view.across * (stream.codecpar->width - 1.0);
  const Point side = view.down * (stream.codecpar->height - 1.0);
  view.origin = {-std::min(top.real(), 0.0) - std::min(side.real(), 0.0),
                 -std::min(top.imag(), 0.0) - std::min(side.imag(), 0.0)};
  view.width = 1 + static_cast<int>(std::abs(top.real()) + std::abs(side.real()));
  view.height = 1 + static_cast<int>(std::abs(top.imag()) + std::abs(side.imag()));
  return view;
}

constexpr std::array usable_formats{AV_PIX_FMT_YUV420P,  AV_PIX_FMT_YUVJ420P, AV_PIX_FMT_YUV422P,
                                    AV_PIX_FMT_YUVJ422P, AV_PIX_FMT_YUV444P,  AV_PIX_FMT_YUVJ444P,
                                    AV_PIX_FMT_GRAY8};

/// Cameras store 10 or 12 bits in the low end of 16, which would convert to a black picture. This
/// moves them to the top. `highest` is the highest sample so far.
void use_high_bits(AVFrame& pixels, int channels, double& highest) {
  cv::Mat samples(pixels.height, pixels.width * channels, CV_16U, pixels.data[0],
                  pixels.linesize[0]);
  highest = std::max(highest, cv::norm(samples, cv::NORM_INF));
  samples *= 1 << std::min(8, std::countl_zero(static_cast<std::uint16_t>(highest)) / 2 * 2);
}

Frame frame_of(const AVFrame& pixels, double time, bool damaged) {
  const AVPixFmtDescriptor& layout =
      *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(pixels.format));
  const auto plane = [&](int index, int step, int rows) {
    return cv::Mat(pixels.height / step, pixels.width / step, CV_8U, pixels.data[index],
                   pixels.linesize[index] * rows)
        .clone();
  };
  if (layout.nb_components < 3) return {time, damaged, plane(0, 1, 1)};
  // Taking every other row of 4:2:2 makes its samples square.
  const int rows = 1 << (layout.log2_chroma_w - layout.log2_chroma_h);
  const int step = 1 << layout.log2_chroma_w;
  return {time, damaged, plane(0, 1, 1), plane(1, step, rows), plane(2, step, rows), step};
}

}  // namespace

void Video::feed() {
  while (av_read_frame(container_.get(), packet_.get()) >= 0) {
    const bool ours = packet_->stream_index == stream_->index;
    if (ours && avcodec_send_packet(codec_.get(), packet_.get()) < 0) ++damaged_;
    av_packet_unref(packet_.get());
    if (ours) return;
  }
  avcodec_send_packet(codec_.get(), nullptr);
}

double Video::time_of(std::int64_t stamp) {
  if (stamp != AV_NOPTS_VALUE) {
    if (!first_stamp_) first_stamp_ = stamp;
    const double tick = av_q2d(stream_->time_base);
    double time = (static_cast<double>(stamp) - static_cast<double>(*first_stamp_)) * tick;
    // Some containers round to milliseconds, which at a steady rate can be undone.
    const double steady = std::round(time * rate_) / rate_;
    if (std::abs(time - steady) <= 0.51 * tick && tick * rate_ < 0.99) time = steady;
    if (!last_time_ || time > *last_time_) return time;
  }
  ++unstamped_;
  return last_time_ ? *last_time_ + 1 / rate_ : 0;
}

Frame Video::finish(ffmpeg::Owner<AVFrame> pixels) {
  if (pixels->width != size_.width || pixels->height != size_.height) {
    refuse("{}: frame {} is {}x{}, not {}x{}; the size must not change", name_, frames_ + 1,
           pixels->width, pixels->height, size_.width, size_.height);
  }
  const bool flawed = pixels->decode_error_flags != 0 || pixels->flags & AV_FRAME_FLAG_CORRUPT;
  last_time_ = time_of(pixels->best_effort_timestamp);
  const AVPixFmtDescriptor& layout =
      *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(pixels->format));
  const bool grey = layout.nb_components == 1;
  if (layout.comp[0].depth == 16 && (grey || (layout.flags & AV_PIX_FMT_FLAG_RGB) != 0)) {
    pixels = unpack_(*pixels, grey ? AV_PIX_FMT_GRAY16 : AV_PIX_FMT_RGB48);
    use_high_bits(*pixels, grey ? 1 : 3, highest_sample_);
  }
  const bool usable = std::ranges::count(usable_formats, pixels->format) > 0;
  if (!usable) pixels = convert_(*pixels, AV_PIX_FMT_YUV420P);
  damaged_ += flawed ? 1 : 0;
  ++frames_;
  return frame_of(*pixels, *last_time_, flawed);
}

Video::Video(const std::filesystem::path& file, int threads)
    : name_(file.string()), container_(open_container(file)) {
  const int index = av_find_best_stream(container_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  if (index < 0) refuse("{}: holds no video stream", name_);
  stream_ = container_->streams[index];
  const AVCodecParameters& parameters = *stream_->codecpar;
  const AVCodec* codec = avcodec_find_decoder(parameters.codec_id);
  codec_ = ffmpeg::own(avcodec_alloc_context3(codec));
  codec_->thread_count = threads;
  const int status = avcodec_parameters_to_context(codec_.get(), &parameters);
  codec_->framerate = {0, 1};  // until the decoder reads one in the stream itself
  if (codec == nullptr || status < 0 || avcodec_open2(codec_.get(), codec, nullptr) < 0) {
    refuse("{}: this FFmpeg cannot decode its '{}' stream", name_,
           avcodec_get_name(parameters.codec_id));
  }
  size_ = {parameters.width, parameters.height};
  view_ = view_of(*stream_, av_guess_sample_aspect_ratio(container_.get(), stream_, nullptr));
  const AVRational rate = av_guess_frame_rate(container_.get(), stream_, nullptr);
  rate_ = rate.num > 0 && rate.den > 0 ? av_q2d(rate) : 25;
}

double Video::duration() const {
  if (stream_->duration > 0) return 1.0 * stream_->duration * av_q2d(stream_->time_base);
  return std::max(0.0, static_cast<double>(container_->duration) / AV_TIME_BASE);
}

// FFmpeg makes up a rate for a bare stream that states none, and a GIF's delays are whole
// hundredths of a second, which players stretch.
bool Video::is_timed() const {
  const std::string_view name = container_->iformat->name;
  if (name == "ser" || name == "gif" || name.find("jpeg") != name.npos) return false;
  return codec_->framerate.num > 0 || (name != "h264" && name != "hevc" && name != "m4v");
}

std::optional<double> Video::capture_rate() const {
  constexpr double least_ratio = 1.5;  // a camera that falls short of its setting stays below this
  const AVDictionaryEntry* entry =
      av_dict_get(container_->metadata, "com.android.capture.fps", nullptr, 0);
  if (entry == nullptr) return std::nullopt;
  const double rate = std::strtod(entry->value, nullptr);
  const bool differs = rate > least_ratio * frame_rate() || least_ratio * rate < frame_rate();
  return std::isfinite(rate) && rate > 0 && differs ? std::optional(rate) : std::nullopt;
}

std::optional<Frame> Video::next() {
  auto pixels = ffmpeg::own(av_frame_alloc());
  for (int failures = 0; failures < 1000;) {
    const int status = avcodec_receive_frame(codec_.get(), pixels.get());
    if (status >= 0) return finish(std::move(pixels));
    if (status == AVERROR_EOF) break;
    if (status == AVERROR(EAGAIN)) {
      feed();
    } else {
      ++damaged_;
      ++failures;
    }
  }
  return std::nullopt;
}

bool Video::skip_towards(double time) {
  if (!first_stamp_) return false;
  const auto stamp = [&](double t) {
    return *first_stamp_ + std::llround(t / av_q2d(stream_->time_base));
  };
  const auto seek = [&](std::int64_t to) {
    const bool done =
        av_seek_frame(container_.get(), stream_->index, to, AVSEEK_FLAG_BACKWARD) >= 0;
    if (done) avcodec_flush_buffers(codec_.get());
    return done;
  };
  if (frames_ == 1) seek(*first_stamp_);  // Matroska reads its index on the first seek
  const AVIndexEntry* key =
      avformat_index_get_entry_from_timestamp(stream_, stamp(time), AVSEEK_FLAG_BACKWARD);
  return key != nullptr && key->timestamp > stamp(*last_time_) && seek(stamp(time));
}

std::vector<std::string> Video::warnings() const {
  std::vector<std::string> warnings;
  if (damaged_ > 0) {
    warnings.push_back(
        fmt::format("the file is damaged in {} places; frames there may be wrong or lost, and with "
                    "--fps a lost frame makes all later times early",
                    damaged_));
  }
  if (last_time_ && *last_time_ < 0.95 * duration() - std::max(0.5, 2 / rate_)) {
    warnings.push_back(fmt::format("the frames end at {:.2f} s of {:.2f}: the file seems cut short",
                                   *last_time_, duration()));
  }
  if (unstamped_ > 2 && is_timed()) {
    warnings.push_back(fmt::format(
        "{} frames have no usable time; unless --fps is given, they are taken at {:g} a second",
        unstamped_, rate_));
  }
  return warnings;
}

}  // namespace pendula::track
