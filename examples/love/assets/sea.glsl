uniform vec2 corner; // Of the screen, in the world's pixels.
uniform float zoom;
uniform float time;

const vec3 DEEP = vec3(0.13, 0.42, 0.68);
const vec3 LIGHT = vec3(0.17, 0.52, 0.75);
const vec3 CREST = vec3(0.55, 0.83, 0.92);

vec4 effect(vec4 colour, Image image, vec2 uv, vec2 screen) {
  vec2 at = floor(corner + screen / zoom);
  float swell = sin(at.x * 0.045 + sin(at.y * 0.11 + time * 0.5) * 1.6)
    + sin(at.y * 0.16 + sin(at.x * 0.07 - time * 0.4) * 1.4);
  vec3 water = mix(DEEP, LIGHT, floor(swell * 0.7 + 2.0) / 3.0);

  vec2 cell = floor(at / vec2(24.0, 13.0));
  float chance = fract(sin(dot(cell, vec2(12.99, 78.23))) * 437.58);
  vec2 from = at - cell * vec2(24.0, 13.0) - floor(vec2(5.0 + chance * 14.0, 2.0 + fract(chance * 9.0) * 9.0));
  float reach = sin(time * 1.3 + chance * 40.0) * 4.0;
  bool is_crest = abs(from.x) < reach && from.y == (abs(from.x) < 2.0 ? 0.0 : 1.0);
  return vec4(is_crest ? CREST : water, 1.0);
}
