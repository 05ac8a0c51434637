package config

// InputError is a mistake in a file or a setting. Trying again cannot help.
type InputError struct{ Err error }

func (e InputError) Error() string { return e.Err.Error() }

func (e InputError) Unwrap() error { return e.Err }
