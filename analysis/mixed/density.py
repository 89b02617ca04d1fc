"""The posterior density under brms's default priors, with the instances' own coefficients integrated out.

The priors: flat on β; Student's t(3) on the mean prediction; half-t(3) on σ and on each random coefficient's
standard deviation; LKJ(1) on their correlations. The t's take their centre and scale from y's median and MAD.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from heurlens.analysis.arrays import Floats
from heurlens.analysis.mixed.fit import Fit, intercept_column
from heurlens.analysis.mixed.reduction import reduce

_LEAST_SCALE = 2.5
_MAD_TO_SD = 1.4826


class Parameters(NamedTuple):
    estimates: Floats
    sigma: float
    sd: Floats
    correlation_root: Floats


class _Scales(NamedTuple):
    """Maps the real line to standard deviations: evenly below `knee`, and on a log scale above it.

    On a log scale throughout, one that may be zero has a long tail, in which a chain lingers.
    """

    knee: Floats
    stretch: float

    def coordinates(self, scales: Floats) -> Floats:
        soft = self.stretch * np.arcsinh(scales / self.knee)
        return np.asarray(soft + np.log(-np.expm1(-soft)))

    def at(self, coordinates: Floats) -> tuple[Floats, Floats, Floats]:
        """The scales, the slopes of their logs, and the slopes of those slopes' logs."""
        angle, rise = np.logaddexp(0, coordinates) / self.stretch, expit(coordinates)
        slope = rise / self.stretch / np.tanh(angle)
        return self.knee * np.sinh(angle), slope, 1 - rise - slope / np.cosh(angle) ** 2


class Density:
    """A position holds β, whitened about its REML estimate; σ and each sd; and the inverse tanh of each
    partial correlation, which LKJ makes independent (Lewandowski, Kurowicka and Joe 2009).
    """

    def __init__(self, fit: Fit) -> None:
        data, self.fit = fit.data, fit
        (self.n, self.p), self.q, instances = data.X.shape, data.Z.shape[1], len(data.group_names)
        sd = np.linalg.norm(fit.random_root, axis=1)
        noise = fit.sigma / np.sqrt(np.square(data.Z).sum(axis=0) / instances)
        # Partial correlations mix best when the coefficients that the data pin down come first.
        self.order = np.argsort(-sd / noise, kind="stable")
        self.typical = np.append(fit.sigma, np.hypot(sd, noise / 2)[self.order])
        self.scales = _Scales(2 * np.append(fit.sigma, noise[self.order]), np.sqrt(2 * instances))
        self.lower = np.tril_indices(self.q, -1)
        self.size = self.p + 1 + self.q + len(self.lower[0])

        self.likelihood = reduce(data).likelihood
        self.to_z = np.linalg.inv(self.likelihood.z_basis)[:, self.order]
        # Turns [whitened β, 1] into the weights of [X y] that make the residual.
        weights = np.block([[-fit.covariance_root, -fit.estimates[:, None]], [np.zeros(self.p), 1]])
        to_w = np.linalg.solve(self.likelihood.w_basis, weights)
        self.z, inside = map(np.ascontiguousarray, np.hsplit(self.likelihood.rows, [self.q]))
        self.inside, outside = inside @ to_w, self.likelihood.outside @ to_w
        self.outside = outside.T @ outside
        self.owner = np.repeat(np.arange(instances), np.diff(self.likelihood.starts))

        median = np.median(data.y)
        self.prior_scale = max(_LEAST_SCALE, round(_MAD_TO_SD * np.median(np.abs(data.y - median)), 1))
        means = np.append(data.X.mean(axis=0), round(median, 1))
        self.mean_gap = -means @ weights / self.prior_scale * (intercept_column(data.X) is not None)

    def start(self, seed: int) -> Floats:
        """Scattered widely about the REML fit, so that chains which agree mean something."""
        beta, logs, angles = self._split(np.random.default_rng(seed).uniform(-1, 1, self.size))
        return np.concatenate([3 * beta[:-1], self.scales.coordinates(self.typical * 2**logs), angles / 3])

    def parameters(self, position: Floats) -> Parameters:
        beta, coordinates, angles = self._split(position)
        scales, back = self.scales.at(coordinates)[0], np.argsort(self.order)
        estimates = self.fit.estimates + self.fit.covariance_root @ beta[:-1]
        return Parameters(estimates, scales[0], scales[1:][back], np.multiply(*self._partials(angles))[back])

    @np.errstate(all="ignore")  # the sampler takes a value that is not finite for a divergence
    def __call__(self, position: Floats) -> tuple[float, Floats]:
        """The log density, but for a constant, and its gradient."""
        beta, coordinates, angles = self._split(position)
        scales, slopes, bends = self.scales.at(coordinates)
        partial, left = self._partials(angles)
        left = left * scales[1:, None] / scales[0]
        value, by_beta, by_sigma, by_root = self._log_likelihood(beta, scales[0], partial * left)

        by_entries = by_root * partial * left
        by_logs = np.append(by_sigma - by_entries.sum(), by_entries.sum(axis=1))
        later = by_logs[1:, None] - by_entries.cumsum(axis=1)
        by_angles = (by_root * left * (1 - partial**2) - partial * later)[self.lower]

        gap, ratios, powers = self.mean_gap @ beta, (scales / self.prior_scale) ** 2, self.q - self.lower[1]
        value += np.log(scales * slopes).sum() - 2 * np.log(3 + ratios).sum() - 2 * np.log(3 + gap**2)
        value -= powers @ np.log(np.cosh(angles))
        by_beta -= 4 * gap / (3 + gap**2) * self.mean_gap
        by_logs += 1 - 4 * ratios / (3 + ratios)
        by_angles -= powers * np.tanh(angles)
        return float(value), np.concatenate([by_beta[:-1], by_logs * slopes + bends, by_angles])

    def _split(self, position: Floats) -> tuple[Floats, Floats, Floats]:
        end = self.p + 1 + self.q
        return np.append(position[: self.p], 1), position[self.p : end], position[end:]

    def _partials(self, angles: Floats) -> tuple[Floats, Floats]:
        """The partial correlations, and the norm that remains in each row of the Cholesky factor."""
        grid = np.zeros((self.q, self.q + 1))
        grid[self.lower[0], self.lower[1] + 1] = angles
        return np.tanh(grid[:, 1:]) + np.eye(self.q), 1 / np.cosh(grid[:, :-1]).cumprod(axis=1)

    def _log_likelihood(
        self, beta: Floats, sigma: float, root: Floats
    ) -> tuple[float, Floats, float, Floats]:
        """Its value, and its slopes in β, log σ and L. With β given, W shrinks to one column."""
        factor, residual = self.to_z @ root, self.inside @ beta / sigma
        given = replace(self.likelihood, rows=np.column_stack([self.z, residual]))
        z, whitened, log_det = given.whiten(factor)
        scores = given.by_instance(whitened, z)[0]
        own = (scores @ factor @ factor.T)[self.owner]
        rest = self.outside @ beta / sigma**2
        squares = np.square(whitened).sum() + beta @ rest
        by_beta = -(residual - np.einsum("mq,mq->m", self.z, own)) @ self.inside / sigma - rest
        by_root = self.to_z.T @ (scores.T @ scores - z.T @ z) @ factor
        return -(log_det + squares) / 2 - self.n * np.log(sigma), by_beta, squares - self.n, by_root
