// Draws the page's tiles with WebGL 2, and lets the reader look round them.
// As in weft, x is right, y is down and z is ahead. A position is in the picture's pixels, counted
// from its top-left corner.
"use strict";

const canvas = document.querySelector("canvas");
const gl = canvas.getContext("webgl2", {alpha: false, antialias: false, depth: false});
const DEGREE = Math.PI / 180;
const FIRST_FOV = 90 * DEGREE, WIDEST_FOV = 120 * DEGREE; // along the window's longer side
const MOST_MAGNIFICATION = 4, ZOOM_STEP = 1.25, KEY_STEP = 0.1;
const MOST_TEXTURES = 48; // Past this many, tiles that are out of sight give theirs up.

// Each gives the height on its plane of a latitude, in both directions and for the shader.
const PROJECTIONS = {
    equirect: {forward: angle => angle, inverse: y => y, shader: "atan(ray.y, level)"},
    cylindrical: {forward: Math.tan, inverse: Math.atan, shader: "ray.y / level"},
    mercator: {forward: angle => Math.asinh(Math.tan(angle)), inverse: y => Math.atan(Math.sinh(y)),
               shader: "asinh(ray.y / level)"},
};

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
// A range that has no room stands for its middle.
const keepWithin = (value, low, high) => low > high ? (low + high) / 2 : clamp(value, low, high);

let picture, tiles, uniforms, isDrawPending = false;

// The middle of the window shows (x, y): a position, or on a sphere a longitude and a latitude in
// radians. One unit of those is `scale` CSS pixels long there.
const look = {x: 0, y: 0, scale: 1, width: 1, height: 1};

// ---- Geometry ----

// These are matrices by rows, from a camera's axes to the world's.
function rotation(yaw, pitch, roll) {
    const [cy, cp, cr] = [yaw, pitch, roll].map(Math.cos), [sy, sp, sr] = [yaw, pitch, roll].map(Math.sin);
    return product([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]],
                   product([[1, 0, 0], [0, cp, -sp], [0, sp, cp]], [[cr, -sr, 0], [sr, cr, 0], [0, 0, 1]]));
}

const transpose = matrix => matrix.map((_, column) => matrix.map(row => row[column]));
const apply = (matrix, [x, y, z]) => matrix.map(row => row[0] * x + row[1] * y + row[2] * z);
const product = (one, other) => one.map(row => apply(transpose(other), row));
const anglesOf = ([x, y, z]) => [Math.atan2(x, z), Math.atan2(y, Math.hypot(x, z))];

function readPicture() {
    const element = document.getElementById("picture"), data = element.dataset;
    const numbers = text => text.split(" ").map(Number);
    const [width, height] = numbers(data.size), projection = PROJECTIONS[data.projection];
    tiles = [...element.children].map(
        image => ({image, core: numbers(image.dataset.core), box: numbers(image.dataset.box)}));
    picture = {width, height, projection, left: 0, top: 0, right: width, bottom: height, density: 1};
    if (!projection)
        return;
    const centre = numbers(data.centre), scale = numbers(data.scale);
    const [pitch, roll] = numbers(data.tilt).map(degrees => degrees * DEGREE);
    Object.assign(picture, {
        centre, scale, density: scale[0], wraps: "wraps" in data, pose: rotation(0, pitch, roll),
        start: data.start,
        left: -centre[0] / scale[0], right: (width - centre[0]) / scale[0],
        top: projection.inverse(-centre[1] / scale[1]),
        bottom: projection.inverse((height - centre[1]) / scale[1]),
    });
    // The edges of a tilted picture follow no parallel or meridian, so they set no limits.
    picture.isTilted = pitch !== 0 || roll !== 0;
}

// Returns the matrix that takes (x, y, 1) in the window, in CSS pixels from its middle, to a ray in
// the picture's axes, or to a position in a flat picture.
function fromWindow() {
    const step = 1 / look.scale;
    if (!picture.projection)
        return [[step, 0, look.x], [0, step, look.y], [0, 0, 1]];
    return product(product(transpose(picture.pose), rotation(look.x, -look.y, 0)),
                   [[step, 0, 0], [0, step, 0], [0, 0, 1]]);
}

function positionOf(ray) {
    if (!picture.projection)
        return ray;
    const [longitude, latitude] = anglesOf(ray), {centre, scale} = picture;
    return [centre[0] + scale[0] * longitude, centre[1] + scale[1] * picture.projection.forward(latitude)];
}

// ---- Where the reader may look ----

const scaleOfFov = (pixels, fov) => pixels / 2 / Math.tan(fov / 2);
const unitsOfPixels = pixels => picture.projection ? Math.atan(pixels / look.scale) : pixels / look.scale;

// Returns the scales at which the picture just spans the window's width, and its height.
function spanningScales() {
    return [[look.width, picture.right - picture.left], [look.height, picture.bottom - picture.top]].map(
        ([pixels, span]) => picture.projection ? scaleOfFov(pixels, Math.min(span, Math.PI)) : pixels / span);
}

function limitScale() {
    const widest = picture.projection ? scaleOfFov(Math.max(look.width, look.height), WIDEST_FOV) : 0;
    const least = Math.max(widest, Math.min(...spanningScales()));
    look.scale = clamp(look.scale, least, MOST_MAGNIFICATION * Math.max(picture.density, least));
}

function limitDirection() {
    const {left, top, right, bottom, projection, isTilted} = picture;
    const down = unitsOfPixels(look.height / 2), pole = Math.PI / 2;
    const reachesPole = edge => projection && (isTilted || (picture.wraps && edge > pole - DEGREE));
    look.y = keepWithin(look.y, reachesPole(-top) ? -pole : top + down,
                        reachesPole(bottom) ? pole : bottom - down);
    // A view that looks up or down spans more longitude at two of its corners.
    const depth = look.scale * Math.cos(look.y) - look.height / 2 * Math.abs(Math.sin(look.y));
    const across = projection ? Math.atan2(look.width / 2, depth) : look.width / 2 / look.scale;
    if (!picture.wraps && !isTilted)
        look.x = keepWithin(look.x, left + across, right - across);
}

// `text` is such as "yaw=30&pitch=10&hfov=90", in degrees.
function lookAsTold(text) {
    const words = new URLSearchParams(text);
    const [yaw, pitch, hfov] = ["yaw", "pitch", "hfov"].map(key => parseFloat(words.get(key)) * DEGREE);
    if (isFinite(yaw))
        look.x = Math.atan2(Math.sin(yaw), Math.cos(yaw));
    if (isFinite(pitch))
        look.y = -pitch;
    if (hfov > 0 && hfov < Math.PI)
        look.scale = scaleOfFov(look.width, hfov);
}

// A flat picture starts whole. A panorama starts on its horizon, and fills the window.
function lookFirst() {
    look.x = (picture.left + picture.right) / 2;
    look.y = (picture.top + picture.bottom) / 2;
    look.scale = 0;
    if (picture.projection) {
        const middle = product(picture.pose, rotation(look.x, -look.y, 0));
        [look.x, look.y] = picture.isTilted && !picture.wraps ? anglesOf(apply(middle, [0, 0, 1])) : [look.x, 0];
        look.scale = Math.max(scaleOfFov(Math.max(look.width, look.height), FIRST_FOV), ...spanningScales());
        lookAsTold(picture.start);
        lookAsTold(location.hash.slice(1));
    }
    pan(0, 0);
}

function pan(x, y) {
    limitScale();
    look.x += x / look.scale;
    look.y += y / look.scale;
    limitDirection();
    if (!isDrawPending)
        requestAnimationFrame(draw);
    isDrawPending = true;
}

// What lies at (x, y) from the middle of the window stays there.
function zoom(factor, x = 0, y = 0) {
    const before = [x, y].map(unitsOfPixels);
    look.scale *= factor;
    limitScale();
    look.x += before[0] - unitsOfPixels(x);
    look.y += before[1] - unitsOfPixels(y);
    pan(0, 0);
}

function resize() {
    const width = Math.max(innerWidth, 1), height = Math.max(innerHeight, 1);
    look.scale *= Math.max(width, height) / Math.max(look.width, look.height);
    Object.assign(look, {width, height});
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    pan(0, 0);
}

// ---- Drawing ----

// Every tile's pass finds the same position for a pixel, and keeps those in its own core. So tiles
// meet without a crack.
function fragmentShader() {
    const {projection} = picture;
    const onSphere = () => `
        float level = max(length(ray.xz), 1e-9), turn = 6.2831853 * scale.x;
        vec2 at = centre + scale * vec2(atan(ray.x, ray.z + 1e-20), ${projection.shader});
        vec4 steps = vec4(dFdx(at), dFdy(at));
        // A step across the join is a short one, and near a pole a row holds little detail.
        steps.xz = (steps.xz - turn * round(steps.xz / turn)) * level / length(ray);`;
    return `#version 300 es
        precision highp float;
        uniform mat3 fromPixel;
        uniform vec2 centre, scale;
        uniform vec4 core, box;
        uniform sampler2D tile;
        out vec4 colour;
        void main() {
            vec3 ray = fromPixel * vec3(gl_FragCoord.xy, 1);
            ${projection ? onSphere() : "vec2 at = ray.xy; vec4 steps = vec4(dFdx(at), dFdy(at));"}
            if (any(lessThan(at, core.xy)) || any(greaterThanEqual(at, core.zw)))
                discard;
            steps *= 0.75 / box.zwzw;
            colour = textureGrad(tile, (at - box.xy) / box.zw, steps.xy, steps.zw);
        }`;
}

// Returns false if this WebGL cannot draw the page.
function startDrawing() {
    const triangle = `#version 300 es
        void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }`;
    const program = gl.createProgram();
    for (const [type, source] of [[gl.VERTEX_SHADER, triangle], [gl.FRAGMENT_SHADER, fragmentShader()]]) {
        const shader = gl.createShader(type);
        gl.shaderSource(shader, source);
        gl.compileShader(shader);
        gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS))
        return false;
    gl.useProgram(program);
    uniforms = Object.fromEntries(["fromPixel", "centre", "scale", "core", "box"].map(
        name => [name, gl.getUniformLocation(program, name)]));
    if (picture.projection) {
        gl.uniform2fv(uniforms.centre, picture.centre);
        gl.uniform2fv(uniforms.scale, picture.scale);
    }
    // The browser converts each tile from its ICC profile to this space.
    if ("unpackColorSpace" in gl && matchMedia("(color-gamut: p3)").matches)
        gl.drawingBufferColorSpace = gl.unpackColorSpace = "display-p3";
    for (const tile of tiles)
        tile.texture = null;
    return true;
}

function bindTexture(tile) {
    const isNew = !tile.texture;
    tile.texture = tile.texture || gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, tile.texture);
    if (!isNew)
        return;
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, tile.image);
    gl.generateMipmap(gl.TEXTURE_2D);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
}

// Returns the ranges of columns that a cell with these corners shows. There are two across the join.
function findColumns(columns) {
    const range = values => [Math.min(...values) - 1, Math.max(...values) + 1];
    const turn = picture.projection ? 2 * Math.PI * picture.density : Infinity;
    const [left, right] = range(columns);
    if (right - left < turn / 4)
        return [[left, right]];
    const [from, to] = range(columns.map(x => x < picture.centre[0] ? x + turn : x));
    // A cell that is wide either way lies at a pole.
    return to - from < turn / 4 ? [[from, to], [from - turn, to - turn]] : [[-Infinity, Infinity]];
}

// Cuts the canvas into cells, and returns their pixels with boxes of the picture that hold what they
// show. Both are left, top, right and bottom.
function findCells(fromPixel, width, height) {
    const COUNT = 16, cells = [];
    // An edge that passes a pole bulges towards it, beyond both of its corners.
    const diagonal = Math.hypot(look.width, look.height) / COUNT / look.scale;
    const bulge = picture.projection ? diagonal * picture.scale[1] : 0;
    for (let index = 0; index < COUNT * COUNT; index++) {
        const column = index % COUNT, row = Math.floor(index / COUNT);
        const xs = [column, column + 1].map(edge => Math.round(edge * width / COUNT));
        const ys = [row, row + 1].map(edge => Math.round(edge * height / COUNT));
        const corners = ys.flatMap(y => xs.map(x => positionOf(apply(fromPixel, [x, y, 1]))));
        const [columns, rows] = [0, 1].map(axis => corners.map(corner => corner[axis]));
        const top = Math.min(...rows) - bulge - 1, bottom = Math.max(...rows) + bulge + 1;
        for (const [left, right] of findColumns(columns))
            cells.push({pixels: [xs[0], ys[0], xs[1], ys[1]], box: [left, top, right, bottom]});
    }
    return cells;
}

const overlap = (one, other) => one[0] < other[2] && other[0] < one[2] && one[1] < other[3] && other[1] < one[3];

function drawTile(tile, cells) {
    const seen = cells.filter(cell => overlap(cell.box, tile.core));
    tile.isSeen = seen.length > 0;
    if (!tile.isSeen)
        return;
    const [x, y, right, top] = [Math.min, Math.min, Math.max, Math.max].map(
        (extreme, edge) => extreme(...seen.map(cell => cell.pixels[edge])));
    // Rounding must not leave a ray at the join or on a pole outside every tile.
    const ends = [0, 0, picture.width, picture.height], margin = picture.wraps ? 0.5 : 0;
    bindTexture(tile);
    gl.scissor(x, y, right - x, top - y);
    gl.uniform4fv(uniforms.core, tile.core.map(
        (edge, index) => edge !== ends[index] ? edge : index < 2 ? edge - margin : edge + margin));
    gl.uniform4fv(uniforms.box, tile.box);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
}

function draw() {
    isDrawPending = false;
    if (gl.isContextLost())
        return;
    const width = gl.drawingBufferWidth, height = gl.drawingBufferHeight;
    // WebGL counts its rows upwards.
    const fromPixel = product(fromWindow(), [[look.width / width, 0, -look.width / 2],
                                             [0, -look.height / height, look.height / 2], [0, 0, 1]]);
    gl.viewport(0, 0, width, height);
    gl.disable(gl.SCISSOR_TEST);
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.enable(gl.SCISSOR_TEST);
    gl.uniformMatrix3fv(uniforms.fromPixel, true, fromPixel.flat());
    const cells = findCells(fromPixel, width, height);
    for (const tile of tiles)
        drawTile(tile, cells);
    const loaded = tiles.filter(tile => tile.texture), excess = Math.max(loaded.length - MOST_TEXTURES, 0);
    for (const tile of loaded.filter(tile => !tile.isSeen).slice(0, excess)) {
        gl.deleteTexture(tile.texture);
        tile.texture = null;
    }
}

// ---- Controls ----

function toggleFullScreen() {
    if (document.fullscreenElement)
        document.exitFullscreen();
    else if (document.fullscreenEnabled)
        document.documentElement.requestFullscreen();
}

// One pointer drags. Two drag by their middle, and zoom by their distance.
function listenToPointers() {
    const pointers = new Map();
    const place = event => [event.clientX - look.width / 2, event.clientY - look.height / 2];
    const grip = () => {
        const [first, second = first] = pointers.values();
        return {x: (first[0] + second[0]) / 2, y: (first[1] + second[1]) / 2,
                span: Math.hypot(first[0] - second[0], first[1] - second[1])};
    };
    canvas.onpointerdown = event => {
        if (event.button !== 0)
            return;
        canvas.setPointerCapture(event.pointerId);
        pointers.set(event.pointerId, place(event));
    };
    canvas.onpointermove = event => {
        if (!pointers.has(event.pointerId))
            return;
        const before = grip();
        pointers.set(event.pointerId, place(event));
        const after = grip();
        if (before.span && after.span)
            zoom(after.span / before.span, before.x, before.y);
        pan(look.scale * (unitsOfPixels(before.x) - unitsOfPixels(after.x)),
            look.scale * (unitsOfPixels(before.y) - unitsOfPixels(after.y)));
    };
    canvas.onpointerup = canvas.onpointercancel = event => pointers.delete(event.pointerId);
    canvas.ondblclick = event => zoom(2, ...place(event));
    canvas.addEventListener("wheel", event => {
        event.preventDefault();
        // A pinch on a touchpad comes as small turns of the wheel with Ctrl held.
        const pixels = event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 5 : 1);
        zoom(ZOOM_STEP ** clamp(-pixels / 100, -2, 2), ...place(event));
    }, {passive: false});
}

function listenToKeysAndButtons() {
    const step = (x, y) => () => pan(...[x, y].map(sign => sign * KEY_STEP * Math.min(look.width, look.height)));
    const zoomIn = () => zoom(ZOOM_STEP), zoomOut = () => zoom(1 / ZOOM_STEP);
    const actions = {ArrowLeft: step(-1, 0), ArrowRight: step(1, 0), ArrowUp: step(0, -1), ArrowDown: step(0, 1),
                     "+": zoomIn, "=": zoomIn, "-": zoomOut, Home: lookFirst, 0: lookFirst,
                     f: toggleFullScreen, F: toggleFullScreen};
    onkeydown = event => {
        if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey)
            return;
        event.preventDefault();
        actions[event.key]();
    };
    document.getElementById("in").onclick = zoomIn;
    document.getElementById("out").onclick = zoomOut;
    document.getElementById("full").onclick = toggleFullScreen;
    document.getElementById("full").hidden = !document.fullscreenEnabled;
}

const showWebgl = isShown => document.documentElement.classList.toggle("webgl", isShown);

function start() {
    readPicture();
    if (!showWebgl(startDrawing()))
        return;
    // The plain picture stands in while the browser has taken the GPU away.
    canvas.addEventListener("webglcontextlost", event => {
        event.preventDefault();
        showWebgl(false);
    });
    canvas.addEventListener("webglcontextrestored", () => showWebgl(startDrawing()) && resize());
    listenToPointers();
    listenToKeysAndButtons();
    onresize = resize;
    onhashchange = lookFirst;
    resize();
    lookFirst();
}

// This runs before the tiles are read, so that they are not first shown flat.
if (showWebgl(gl !== null))
    onload = start;
