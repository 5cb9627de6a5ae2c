! Regions for Fortran 2003: compile this file with the program, and link with -lpmux.
!
!     use pmux
!     call pmux_begin("solve")
!     call solve()
!     call pmux_end("solve")
!
! Trailing blanks are no part of a name. The optional `status` gets what the C call returns.
module pmux
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: pmux_begin, pmux_end, pmux_register, pmux_pause, pmux_resume
  public :: pmux_configure, pmux_read, pmux_write_report, pmux_last_error

  integer, parameter, public :: PMUX_READ_ESTIMATED = 1, PMUX_READ_SUSPECT = 2
  integer, parameter :: NAME_ROOM = 4098 ! so that a name that is too long stays too long

  type, public :: pmux_handle
    private
    type(c_ptr) :: address = c_null_ptr
  end type

  interface pmux_begin
    module procedure begin_name, begin_handle
  end interface

  interface pmux_end
    module procedure end_name, end_handle
  end interface

  interface
    integer(c_int) function c_begin(name) bind(c, name="pmux_begin")
      import
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int) function c_end(name) bind(c, name="pmux_end")
      import
      character(kind=c_char), intent(in) :: name(*)
    end function
    type(c_ptr) function c_register(name) bind(c, name="pmux_register")
      import
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int) function c_begin_handle(handle) bind(c, name="pmux_begin_handle")
      import
      type(c_ptr), value :: handle
    end function
    integer(c_int) function c_end_handle(handle) bind(c, name="pmux_end_handle")
      import
      type(c_ptr), value :: handle
    end function
    integer(c_int) function c_pause() bind(c, name="pmux_pause")
      import
    end function
    integer(c_int) function c_resume() bind(c, name="pmux_resume")
      import
    end function
    integer(c_int) function c_configure(key, text) bind(c, name="pmux_configure")
      import
      character(kind=c_char), intent(in) :: key(*), text(*)
    end function
    integer(c_int) function c_read(path, name, number) bind(c, name="pmux_read")
      import
      character(kind=c_char), intent(in) :: path(*), name(*)
      real(c_double), intent(out) :: number
    end function
    integer(c_int) function c_write_report() bind(c, name="pmux_write_report")
      import
    end function
    type(c_ptr) function c_last_error() bind(c, name="pmux_last_error")
      import
    end function
    integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  pure function terminated(text)
    character(*), intent(in) :: text
    character(len_trim(text) + 1, kind=c_char) :: terminated
    terminated = trim(text) // c_null_char
  end function

  ! For the edges of a region, where `terminated` would allocate.
  pure subroutine copy_name(name, copy)
    character(*), intent(in) :: name
    character(NAME_ROOM, kind=c_char), intent(out) :: copy
    integer :: length
    length = min(len_trim(name), NAME_ROOM - 1)
    copy(:length) = name(:length)
    copy(length + 1:length + 1) = c_null_char
  end subroutine

  subroutine give(code, status)
    integer(c_int), intent(in) :: code
    integer, intent(out), optional :: status
    if (present(status)) status = code
  end subroutine

  subroutine begin_name(name, status)
    character(*), intent(in) :: name
    integer, intent(out), optional :: status
    character(NAME_ROOM, kind=c_char) :: copy
    call copy_name(name, copy)
    call give(c_begin(copy), status)
  end subroutine

  subroutine end_name(name, status)
    character(*), intent(in) :: name
    integer, intent(out), optional :: status
    character(NAME_ROOM, kind=c_char) :: copy
    call copy_name(name, copy)
    call give(c_end(copy), status)
  end subroutine

  type(pmux_handle) function pmux_register(name)
    character(*), intent(in) :: name
    pmux_register%address = c_register(terminated(name))
  end function

  subroutine begin_handle(handle, status)
    type(pmux_handle), intent(in) :: handle
    integer, intent(out), optional :: status
    call give(c_begin_handle(handle%address), status)
  end subroutine

  subroutine end_handle(handle, status)
    type(pmux_handle), intent(in) :: handle
    integer, intent(out), optional :: status
    call give(c_end_handle(handle%address), status)
  end subroutine

  subroutine pmux_pause(status)
    integer, intent(out), optional :: status
    call give(c_pause(), status)
  end subroutine

  subroutine pmux_resume(status)
    integer, intent(out), optional :: status
    call give(c_resume(), status)
  end subroutine

  subroutine pmux_configure(key, text, status)
    character(*), intent(in) :: key, text
    integer, intent(out), optional :: status
    call give(c_configure(terminated(key), terminated(text)), status)
  end subroutine

  subroutine pmux_read(path, name, number, status)
    character(*), intent(in) :: path, name
    real(c_double), intent(out) :: number
    integer, intent(out), optional :: status
    call give(c_read(terminated(path), terminated(name), number), status)
  end subroutine

  subroutine pmux_write_report(status)
    integer, intent(out), optional :: status
    call give(c_write_report(), status)
  end subroutine

  function pmux_last_error() result(text)
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    type(c_ptr) :: address
    address = c_last_error()
    call c_f_pointer(address, letters, [c_strlen(address)])
    text = transfer(letters, repeat(" ", size(letters)))
  end function

end module
