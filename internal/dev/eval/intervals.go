package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

const z = 1.96 // for intervals of 95%

// wilson is the Wilson score interval of a proportion.
func wilson(hits, n int) (low, high float64) { return wilsonOf(float64(hits)/float64(n), float64(n)) }

func wilsonOf(p, size float64) (low, high float64) {
	centre := p + z*z/(2*size)
	half := z * math.Sqrt(p*(1-p)/size+z*z/(4*size*size))
	return max(0, (centre-half)/(1+z*z/size)), min(1, (centre+half)/(1+z*z/size))
}

func where[T any](all []T, meets func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(v T) bool { return !meets(v) })
}

// share formats how many results meet a condition, with the 95% interval of that proportion.
func share[T any](all []T, meets func(T) bool) string {
	if len(all) == 0 {
		return "no rows"
	}
	hits := len(where(all, meets))
	low, high := wilson(hits, len(all))
	return fmt.Sprintf("%d/%d (%.0f–%.0f%%)", hits, len(all), 100*low, 100*high)
}

// separation formats the chance that a right answer scores higher than a wrong one (the AUC).
// Give it one answer from each row, because the rounds of a row are not independent. Its variance is
// at most that of a proportion over the smaller class, so the interval errs on the wide side.
func separation(rounds []round) string {
	good := where(rounds, func(r round) bool { return r.Right })
	bad := where(rounds, func(r round) bool { return !r.Right })
	if len(good) < 3 || len(bad) < 3 {
		return "too few of one kind"
	}
	wins := 0.0
	for _, g := range good {
		for _, b := range bad {
			wins += float64(1+min(max(g.Score-b.Score, -1), 1)) / 2
		}
	}
	chance := wins / float64(len(good)*len(bad))
	low, high := wilsonOf(chance, float64(min(len(good), len(bad))))
	return fmt.Sprintf("%.2f (%.2f–%.2f)", chance, low, high)
}

// gain is how many points more often the loop is right than another way, on the
// same rows, with Agresti and Min's interval for paired proportions.
func gain(rows []result, other func(result) attempt) string {
	won := float64(len(where(rows, func(r result) bool { return r.Socratic.Right && !other(r).Right })))
	lost := float64(len(where(rows, func(r result) bool { return !r.Socratic.Right && other(r).Right })))
	n := float64(len(rows)) + 2
	centre := (won - lost) / n
	half := z * math.Sqrt(won+lost+1-(won-lost)*(won-lost)/n) / n
	points := 100 * (won - lost) / float64(len(rows))
	return fmt.Sprintf("%+.0f (%+.0f to %+.0f)", points, 100*max(-1, centre-half), 100*min(1, centre+half))
}

// bootstrap returns the mean of some values, with the 95% interval of the means of seeded resamples.
func bootstrap(values []float64) (mean, low, high float64) {
	const resamples = 4000
	random := rand.New(rand.NewPCG(1, 0))
	means := make([]float64, resamples)
	for _, v := range values {
		mean += v / float64(len(values))
		for i := range means {
			means[i] += values[random.IntN(len(values))] / float64(len(values))
		}
	}
	slices.Sort(means)
	return mean, means[resamples/40], means[resamples-1-resamples/40]
}
