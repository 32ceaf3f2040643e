"""Planes, cylinders and quadrics in one form, and their fit to points."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from inspector_app.core.arrays import Array

# How many of `Surface.moved`'s parameters each shape frees.
FREEDOM = {"plane": 3, "cylinder": 5, "quadric": 6}


@dataclass(frozen=True, eq=False)
class Surface:
    """`across (x² + z²) + along y² + 2 z = 0` in the frame whose z axis faces the camera.

    With `along` zero this is a cylinder about the y direction, and with `across` zero too a plane,
    so a nearly flat part is no special case. A pipe seen from outside has positive curvature.
    """

    origin_mm: Array  # (3,)
    axes: Array  # (3, 3), a row for each of x, y and z
    across: float = 0.0  # curvatures, 1/mm
    along: float = 0.0

    def _local(self, points_mm: Array) -> Array:
        return np.moveaxis((points_mm - self.origin_mm) @ self.axes.T, -1, 0)

    def height(self, points_mm: Array) -> Array:
        """Return the distance of points (..., 3) above the surface, along its normal."""
        x, y, z = self._local(points_mm)
        level = self.across * (x * x + z * z) + self.along * y * y + 2 * z
        steepness = (self.across * x) ** 2 + (self.along * y) ** 2 + (1 + self.across * z) ** 2
        return level / (1 + np.sqrt(steepness))

    def normals(self, points_mm: Array) -> Array:
        x, y, z = self._local(points_mm)
        outwards = np.stack([self.across * x, self.along * y, 1 + self.across * z], -1) @ self.axes
        return outwards / np.linalg.norm(outwards, axis=-1, keepdims=True)

    def intersect(self, rays: Array) -> Array:
        """Return where the camera's rays (..., 3) meet the surface, or graze it if they miss."""
        start, direction = -self.axes @ self.origin_mm, rays @ self.axes.T
        bend = np.array([self.across, self.along, self.across])
        square = direction**2 @ bend
        linear = direction @ (bend * start) + direction[..., 2]
        constant = start**2 @ bend + 2 * start[2]
        root = np.sqrt(np.maximum(linear**2 - square * constant, 0))
        return rays * (constant / np.maximum(root - linear, 1e-9))[..., None]

    def unroll(self, points_mm: Array) -> Array:
        """Return the distances (..., 2) along the surface, across and along its axis."""
        x, y, z = self._local(points_mm)
        if abs(self.across) > 1e-9:
            x = np.arctan2(self.across * x, 1 + self.across * z) / self.across
        return np.stack([x, y * (1 + (self.along * y) ** 2 / 6)], -1)

    def roll(self, flat_mm: Array) -> Array:
        """Return the points (..., 3) at distances (..., 2) along the surface."""
        arc, run = np.moveaxis(flat_mm, -1, 0)
        turn, y = self.across * arc, run * (1 - (self.along * run) ** 2 / 6)
        sag = arc * turn / 2 * np.sinc(turn / (2 * np.pi)) ** 2 + self.along * y * y / 2
        return np.stack([arc * np.sinc(turn / np.pi), y, -sag], -1) @ self.axes + self.origin_mm

    def moved(self, change: Array) -> Surface:
        """Apply the first few of: lift, two tilts, curvature across, spin, curvature along."""
        lift, tilt_x, tilt_y, across, spin, along = np.pad(change, (0, 6 - len(change)))
        turn = cv2.Rodrigues(np.array([tilt_x, tilt_y, spin]))[0]
        origin_mm = self.origin_mm + lift * self.axes[2]
        return Surface(origin_mm, turn @ self.axes, self.across + across, self.along + along)

    def sensitivity(self, points_mm: Array, shape: str) -> Array:
        """Return the derivatives (N, freedom) of the points' heights by `moved`'s parameters."""
        x, y, z = self._local(points_mm)
        out_x, out_y, out_z = self.across * x, self.along * y, 1 + self.across * z
        tilts, spin = (y * out_z - z * out_y, z * out_x - x * out_z), x * out_y - y * out_x
        slopes = np.array([-out_z, *tilts, (x * x + z * z) / 2, spin, y * y / 2][: FREEDOM[shape]])
        return (slopes / np.sqrt(out_x**2 + out_y**2 + out_z**2)).T


@dataclass(frozen=True, eq=False)
class SurfaceFit:
    shape: str
    surface: Surface
    covariance: Array  # of `Surface.moved`'s parameters, if the weights are right
    misfit: float  # weighted sum of squared heights


def fit_surface(points_mm: Array, weight: Array, shape: str) -> SurfaceFit:
    """Fit one shape to points (N, 3) whose heights have the inverse variances `weight`."""
    surface = _first_guess(points_mm, weight, shape)
    for _ in range(1 if shape == "plane" else 8):
        slopes = surface.sensitivity(points_mm, shape)
        information = slopes.T @ (slopes * weight[:, None])
        # A flat or round surface has no axis: keep its spin from running away.
        information += np.diag([0, 0, 0, 0, 10.0, 0][: len(information)])
        scale = np.sqrt(np.diag(information)) + 1e-12
        scale = np.outer(scale, scale)
        covariance = np.linalg.pinv(information / scale, hermitian=True) / scale
        change = -covariance @ (slopes.T @ (weight * surface.height(points_mm)))
        surface = surface.moved(change)
        if change @ information @ change < 0.1:
            break
    return SurfaceFit(shape, surface, covariance, float(weight @ surface.height(points_mm) ** 2))


def quadratic_terms(xy: Array) -> Array:
    """Return 1, x, y, x², xy and y² of positions (..., 2)."""
    x, y = xy[..., 0], xy[..., 1]
    return np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], -1)


def _first_guess(points_mm: Array, weight: Array, shape: str) -> Surface:
    origin_mm = np.average(points_mm, axis=0, weights=weight)
    centred, root = points_mm - origin_mm, np.sqrt(weight)
    # Noise lies along the rays, so regress inverse depth: total least squares would lean with it.
    rays = points_mm / points_mm[:, 2:]
    normal = -np.linalg.lstsq(rays * root[:, None], root / points_mm[:, 2])[0]
    normal /= np.linalg.norm(normal)
    sideways = np.array([1.0, 0, 0]) - normal[0] * normal
    sideways /= np.linalg.norm(sideways)
    plane = Surface(origin_mm, np.array([sideways, np.cross(normal, sideways), normal]))
    if shape == "plane":
        return plane
    local = centred @ plane.axes.T
    terms = np.linalg.lstsq(quadratic_terms(local) * root[:, None], local[:, 2] * root)[0]
    curvatures, directions = np.linalg.eigh(
        -np.array([[2 * terms[3], terms[4]], [terms[4], 2 * terms[5]]])
    )
    strongest = np.argmax(np.abs(curvatures))
    across = directions[:, strongest] @ plane.axes[:2]
    # Of the two ways round, take the one that lays a map out most like the photo.
    across *= 1 if across[0] >= 0 else -1
    return replace(
        plane,
        origin_mm=origin_mm + terms[0] * normal,
        axes=np.array([across, np.cross(normal, across), normal]),
        across=float(curvatures[strongest]),
        along=float(curvatures[1 - strongest]) if shape == "quadric" else 0.0,
    )
