package run

import "slices"

// appended is like append, but never writes into an array that an earlier State shares.
func appended[T any](list []T, items ...T) []T { return slices.Concat(list, items) }

// union returns list with those items added that it does not have yet.
func union(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = appended(list, item)
		}
	}
	return list
}

// without returns a copy of list that has none of the items.
func without(list []string, items ...string) []string {
	return filtered(list, func(item string) bool { return !slices.Contains(items, item) })
}

// filtered returns a copy of list with only the items that keep accepts.
func filtered[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
}

// last returns a copy of the last item that matches, or nil.
func last[T any](list []T, match func(T) bool) *T {
	for _, item := range slices.Backward(list) {
		if match(item) {
			return &item
		}
	}
	return nil
}
